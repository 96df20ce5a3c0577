"""A table whose cells can be ticked."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from dgapp.readers.spelling import fold
from dgapp.ui.shared.controls import search_box
from dgapp.ui.shared.table_view import RowFitter, style_table
from dgapp.ui.shared.widgets import as_html

# Qt's flags are slow to look up and to combine, for thousands of cells.
_USABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_FLAGS = {True: _USABLE, False: Qt.ItemFlag.NoItemFlags}
_FLAGS_WITH_BOX = {key: each | Qt.ItemFlag.ItemIsUserCheckable for key, each in _FLAGS.items()}
_CHECKED, _UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class Cell(QTableWidgetItem):
    """Has a box to tick, unless `ticked` is None."""

    def __init__(self, text: str = "", ticked: bool | None = None, enabled: bool = True) -> None:
        super().__init__(text)
        if len(text) > 30:
            self.setToolTip(as_html(text))
        if ticked is not None:
            self.set_ticked(ticked)
        self.setFlags((_FLAGS if ticked is None else _FLAGS_WITH_BOX)[enabled])

    @property
    def ticked(self) -> bool:
        return self.checkState() is _CHECKED

    def set_ticked(self, ticked: bool) -> None:
        self.setCheckState(_CHECKED if ticked else _UNCHECKED)


class TickTable(QTableWidget):
    """Calls `ticked` with each cell that changes. Its owner may show the `filter` of its rows."""

    def __init__(
        self, name: str, headings: Sequence[str], ticked: Callable[[Cell], object]
    ) -> None:
        super().__init__(0, len(headings))
        style_table(self)
        self._rows = RowFitter(self)
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(headings)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setResizeContentsPrecision(200)
        self.filter = search_box("Find columns", self._hide_unwanted)
        self.itemChanged.connect(ticked)

    def fill(self, rows: Sequence[Sequence[Cell]]) -> None:
        """Replace every row."""
        self.setRowCount(0)
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            for i, cells in enumerate(rows):
                for j, cell in enumerate(cells):
                    self.setItem(i, j, cell)
        for j in range(self.columnCount() - 1):
            self.resizeColumnToContents(j)
            self.setColumnWidth(j, min(300, self.columnWidth(j) + 10))
        self._hide_unwanted()

    def _hide_unwanted(self) -> None:
        wanted = fold(self.filter.text())
        for i in range(self.rowCount()):
            cells = (self.item(i, j) for j in range(self.columnCount()))
            found = not wanted or any(cell and wanted in fold(cell.text()) for cell in cells)
            self.setRowHidden(i, not found)
        self._rows.start()
