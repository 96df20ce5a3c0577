"""The files of one part of a study, each in a tab."""

import html
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from dgapp.core.notice import InputError
from dgapp.core.sources import DataFile
from dgapp.readers.table import Table
from dgapp.ui.widgets import button, column, drop_hint, row
from dgapp.ui.wizard.file_editor import FileEditor, LayOut, lay_out_table
from dgapp.ui.wizard.page import incomplete


class SourcePicker(QWidget):
    changed = Signal()

    def __init__(self, add_text: str, ask: Callable[[], object], hint: str = "") -> None:
        super().__init__()
        self.editors: list[FileEditor] = []
        self.add_button = button(add_text, ask)
        self.remove_button = button("Remove this file", self._remove)
        self.tabs, self._stack = QTabWidget(), QStackedWidget()
        self.tabs.setElideMode(Qt.TextElideMode.ElideMiddle)
        self._stack.addWidget(drop_hint(hint or "Drop a table here."))
        self._stack.addWidget(self.tabs)
        self.setLayout(column(row(self.add_button, self.remove_button, None), self._stack))
        self._show_state()

    @property
    def paths(self) -> list[Path]:
        return [editor.file.path for editor in self.editors]

    @property
    def tables(self) -> list[Table]:
        """As they were last read."""
        return [editor.table for editor in self.editors if editor.table]

    def add(self, files: Sequence[DataFile], choose_tracer: bool = False) -> None:
        for file in files:
            editor = FileEditor(file, choose_tracer)
            editor.options.changed.connect(self.changed)
            self.editors.append(editor)
            number = self.tabs.addTab(editor, file.path.name.replace("&", "&&"))
            self.tabs.setTabToolTip(number, f"<p>{html.escape(str(file.path))}</p>")
        if files:
            self.tabs.setCurrentIndex(len(self.editors) - len(files))
        self._show_state()

    def add_paths(self, paths: Sequence[Path], choose_tracer: bool = False) -> None:
        """A workbook may come twice, for two of its sheets."""
        whole = [editor.file.path for editor in self.editors if not editor.settled().sheet]
        new = [DataFile(path=path) for path in dict.fromkeys(paths) if path not in whole]
        self.add(new, choose_tracer)

    def clear(self) -> None:
        while self.editors:
            self._discard(0)

    def files(self) -> tuple[DataFile, ...]:
        if not self.editors:
            raise incomplete("No table is chosen yet.", f"Press “{self.add_button.text()}”.")
        return tuple(editor.settled() for editor in self.editors)

    def read(self, visit: str | None, lay_out: LayOut = lay_out_table) -> list[Table]:
        """Every file is read and shown. Then the first with a problem comes to the front."""
        problems: dict[FileEditor, InputError] = {}
        for editor in self.editors:
            try:
                editor.read(lay_out, visit)
            except InputError as error:
                problems[editor] = error
        for editor, problem in problems.items():
            self.tabs.setCurrentWidget(editor)
            raise problem
        return self.tables

    def _remove(self) -> None:
        self._discard(self.tabs.currentIndex())
        self.changed.emit()

    def _discard(self, number: int) -> None:
        self.tabs.removeTab(number)
        self.editors.pop(number).deleteLater()
        self._show_state()

    def _show_state(self) -> None:
        self._stack.setCurrentIndex(bool(self.editors))
        self.remove_button.setVisible(bool(self.editors))
