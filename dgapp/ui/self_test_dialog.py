"""The self-test, from the Help menu."""

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from dgapp.self_test.record import Record, run_self_test
from dgapp.ui import feedback
from dgapp.ui.exporting import export
from dgapp.ui.widgets import button, column, label, row


def show_self_test(window: QWidget) -> None:
    """Its checks are short and many draw figures, so they run between the window's events."""

    def before(name: str) -> None:
        feedback.announce(window, f"Self-test: {name}…")
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    try:
        record = run_self_test(before)
    finally:
        QApplication.restoreOverrideCursor()
    feedback.announce(window, "")
    SelfTestDialog(window, record).open()


class SelfTestDialog(QDialog):
    def __init__(self, parent: QWidget, record: Record) -> None:
        super().__init__(parent)
        self._record = record
        self.setWindowTitle("Self-test")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(820, 600)
        text = QPlainTextEdit(record.text, readOnly=True)
        text.setAccessibleName("The self-test's record")
        text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.verdict = (
            label("dgapp works correctly on this computer.", "info")
            if record.passed
            else label("The self-test failed. Do not rely on this installation.", "error")
        )
        self.save_button = button("Save the record…", self._save, "primary")
        buttons = row(None, self.save_button, button("Close", self.reject))
        self.setLayout(column(self.verdict, text, buttons, margin=14))

    def _save(self) -> None:
        kinds, text = {"Text": ".txt"}, self._record.text
        if export(self, "the record", "dgapp-self-test", kinds, lambda _: text):
            self.accept()
