"""The Report step: a choice of sections, the user's notes, a preview, and saving."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEventLoop, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QPlainTextEdit, QWidget

from dgapp.core.project import Run
from dgapp.reports.document.description import Report
from dgapp.reports.document.kinds import KINDS, report_bytes
from dgapp.reports.document.pages import paginate
from dgapp.reports.document.sections import TITLES, describe, with_notes
from dgapp.ui import feedback, preferences
from dgapp.ui.exporting import export
from dgapp.ui.page_preview import PagePreview
from dgapp.ui.widgets import button, column, label, panel, row, scrolling

_SAFE = "A report has no participant's ID, no table of individuals and no file path."
_NOTES = "Anything that you want to remember. It is saved with the project."


class ReportPage(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self._described: tuple[Run, bool, Report] | None = None
        self.buttons = {
            suffix: button(f"{name}…", partial(self.save, suffix), "primary" * (suffix == ".pdf"))
            for suffix, name in KINDS.items()
        }
        self.sections = {key: QCheckBox(title) for key, title in TITLES.items()}
        self.notes = QPlainTextEdit(placeholderText=_NOTES, tabChangesFocus=True)
        self.notes.setAccessibleName("Your notes")
        self.preview, self.outdated = PagePreview(), label(role="warning")
        self._safe, self._scroll = label(role="muted"), scrolling(self.preview)
        self._scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._empty = label("There is nothing to report yet. Run the analysis first.", "drop")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = label("Sections", "heading"), *self.sections.values(), self.notes, self._safe
        side = panel(column(*parts, grow=self.notes, margin=12), "card")
        side.setFixedWidth(270)
        header = row(label("Report", "title"), None, label("Save as"), *self.buttons.values())
        body = row(side, self._scroll, self._empty)
        self.setLayout(column(header, self.outdated, body, grow=body))

        self._typing = QTimer(self, singleShot=True, interval=400)
        self._typing.timeout.connect(self._show)
        self.notes.textChanged.connect(self._typing.start)
        self.notes.textChanged.connect(self.edited)
        for box in self.sections.values():
            box.clicked.connect(self._show)
            box.clicked.connect(self.edited)

    @property
    def omitted(self) -> tuple[str, ...]:
        return tuple(key for key, box in self.sections.items() if not box.isChecked())

    def show_choices(self, notes: str, omitted: Sequence[str]) -> None:
        with QSignalBlocker(self.notes):
            self.notes.setPlainText(notes)
        for key, box in self.sections.items():
            box.setChecked(key not in omitted)
        self._show()

    def show_run(self, run: Run | None, outdated: str) -> None:
        self.outdated.setText(f"{outdated} since this run. The report is of the run as it was.")
        self.outdated.setVisible(bool(outdated))
        if run != self._run:
            self._run = run
            self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def save(self, suffix: str) -> None:
        if report := self._report():
            kinds = {KINDS[suffix]: suffix}
            export(self, "the report", "report", kinds, lambda _: self._content(report, suffix))

    def _content(self, report: Report, suffix: str) -> bytes:
        drawings = list(report.drawings)
        for number, drawing in enumerate(drawings, start=1):
            feedback.announce(self, f"Drawing figure {number} of {len(drawings)}…")
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            drawing.png()
        feedback.announce(self, "")
        self.preview.show_pages(self.preview.pages)
        return report_bytes(report, suffix)

    def _report(self) -> Report | None:
        if self._run is None:
            return None
        wanted = self._run, preferences.recall("radiological", False)
        if self._described is None or self._described[:2] != wanted:
            self._described = *wanted, describe(*wanted)
        return with_notes(self._described[2], self.notes.toPlainText()).finished(self.omitted)

    def _show(self) -> None:
        if not self.isVisible():
            return
        report, with_own = self._report(), self.sections["notes"].isChecked()
        self._safe.setText(_SAFE + " Check that your notes have none either." * with_own)
        self._scroll.setVisible(report is not None)
        self._empty.setVisible(report is None)
        for each in self.buttons.values():
            each.setEnabled(report is not None and bool(report.sections))
        self.preview.show_pages(paginate(report) if report else ())
