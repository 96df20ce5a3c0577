"""What the table, the brain and the plots have in common: what is shown, and what is selected."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from dgapp.core.features import Row, Shown, feature_rows
from dgapp.core.regions import Region
from dgapp.core.result import Result


class Focus(QObject):
    shown_changed = Signal()
    selection_changed = Signal()

    def __init__(self, result: Result, parent: QObject) -> None:
        super().__init__(parent)
        self.result, self.shown = result, Shown()
        self.rows = feature_rows(result, self.shown)
        self.selected: Row = self.rows[0]

    def show(self, **changes: Any) -> None:
        self.shown = replace(self.shown, **changes)
        self.rows = feature_rows(self.result, self.shown)
        before = self.selected
        self.selected = self._find(before.key) or self._find(before.region) or self.rows[0]
        self.shown_changed.emit()
        self.selection_changed.emit()

    def select(self, what: str | Region) -> None:
        """By a row's key, or the first row of a region."""
        if (row := self._find(what)) and row is not self.selected:
            self.selected = row
            self.selection_changed.emit()

    def _find(self, what: str | Region | None) -> Row | None:
        return next((row for row in self.rows if what and what in (row.key, row.region)), None)
