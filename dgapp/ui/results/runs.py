"""The list of a project's runs, in the side rail."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from dgapp.core.project import Run
from dgapp.core.result import Result
from dgapp.ui.widgets import confirm_discard


class RunList(QListWidget):
    """The newest is first."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[Run] = []
        self.setProperty("role", "runs")
        self.setAccessibleName("Runs")
        self.setToolTip("Double-click a run to rename it")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.rename_action, self.remove_action = (
            QAction("Re&name the run", self),
            QAction("Re&move the run", self),
        )
        self.rename_action.setShortcut(QKeySequence("F2"))
        self.rename_action.triggered.connect(lambda: self.editItem(self.currentItem()))
        self.remove_action.triggered.connect(self._remove)
        self.addActions([self.rename_action, self.remove_action])
        self.itemChanged.connect(self._renamed)
        self.currentRowChanged.connect(self.changed)

    @property
    def current(self) -> Run | None:
        return self.runs[self.currentRow()] if 0 <= self.currentRow() < len(self.runs) else None

    def add(self, run: Run) -> None:
        self.show_runs([run, *self.runs])

    def show_runs(self, runs: Sequence[Run]) -> None:
        with QSignalBlocker(self):
            self.runs = list(runs)
            self.clear()
            for run in runs:
                item = QListWidgetItem(run.name)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                self.addItem(item)
            self.setCurrentRow(0)
        self.changed.emit()

    def change(self, whose: Result, /, **changes: Any) -> None:
        """The run that has this result, if it is still here."""
        self.runs = [replace(run, **changes) if run.result is whose else run for run in self.runs]
        self.changed.emit()

    def _remove(self) -> None:
        run = self.current
        if run and confirm_discard(self, f"Remove “{run.name}” from the project?"):
            self.show_runs([each for each in self.runs if each is not run])

    def _renamed(self, item: QListWidgetItem) -> None:
        number, name = self.row(item), " ".join(item.text().split())
        if name and all(name != other.name for other in self.runs):
            self.runs[number] = replace(self.runs[number], name=name)
        with QSignalBlocker(self):
            item.setText(self.runs[number].name)
        self.changed.emit()
