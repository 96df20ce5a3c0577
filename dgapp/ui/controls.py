"""Lists and tables to choose from."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from dgapp.readers.cells import fold
from dgapp.ui import feedback
from dgapp.ui.table_view import style_table
from dgapp.ui.widgets import label, panel, row

TABLES = "*.csv *.tsv *.txt *.tab *.dat *.gz *.xlsx *.xlsm *.xls *.ods *.sav *.zsav *.stats"
GENOTYPES = "*.bed *.ped *.raw *.vcf"
IMAGES = "*.nii *.nii.gz *.img *.hdr"


def ask_for_files(parent: QWidget, title: str, *patterns: str) -> list[Path]:
    kinds = f"Data ({' '.join(patterns)});;All files (*)"
    names = QFileDialog.getOpenFileNames(parent, title, feedback.last_folder(), kinds)[0]
    for name in names[:1]:
        feedback.remember_folder(Path(name))
    return [Path(name) for name in names]


def ask_for_file(parent: QWidget, title: str, patterns: str) -> Path | None:
    name = QFileDialog.getOpenFileName(
        parent, title, feedback.last_folder(), f"Data ({patterns});;All files (*)"
    )[0]
    return Path(name) if name else None


class Choice(QComboBox):
    """Each line stands for a value. Only the user's own choosing calls `chosen`."""

    def __init__(self, name: str, chosen: Callable[[Any], object], width: int = 14) -> None:
        super().__init__(placeholderText="Choose…")
        self.values: list[Any] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.setMaxVisibleItems(20)
        self.setStyleSheet("combobox-popup: 0")  # else Fusion's list takes the whole screen
        self.activated.connect(lambda: chosen(self.value))

    @property
    def value(self) -> Any:
        return self.values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, options: Mapping[str, Any] | Iterable[str], *preferred: Any) -> None:
        """Shows the first of `preferred` that is among the values, in any letter case."""
        lines = dict(options) if isinstance(options, Mapping) else {name: name for name in options}
        self.values = list(lines.values())
        self.clear()
        self.addItems(list(lines))
        positions = (
            position
            for wanted in preferred
            for exact in (True, False)
            for position, value in enumerate(self.values)
            if (value == wanted if exact else _same_name(value, wanted))
        )
        self.setCurrentIndex(next(positions, -1))
        widest = max(sorted(lines, key=len)[-3:] or [""], key=self.fontMetrics().horizontalAdvance)
        self.view().setMinimumWidth(min(600, self.fontMetrics().horizontalAdvance(widest) + 40))

    def wheelEvent(self, event: Any) -> None:
        """Scrolling past a list must not change the analysis."""
        event.ignore()


def _same_name(first: object, second: object) -> bool:
    return isinstance(first, str) and isinstance(second, str) and fold(first) == fold(second)


def captioned(caption: str, *parts: QWidget) -> QWidget:
    """A control with its caption, to be shown or hidden as one."""
    return panel(row(label(caption, wrap=False), *parts, grow=parts[0]))


class RowFilter(QLineEdit):
    """Hides the rows of a table that lack the typed text."""

    def __init__(self, table: QTableWidget, name: str) -> None:
        super().__init__(placeholderText=name, clearButtonEnabled=True)
        self._table = table
        self.setAccessibleName(name)
        self.textChanged.connect(self.apply)

    def apply(self) -> None:
        wanted, table = fold(self.text()), self._table
        for i in range(table.rowCount()):
            items = (table.item(i, j) for j in range(table.columnCount()))
            found = not wanted or any(item and wanted in fold(item.text()) for item in items)
            table.setRowHidden(i, not found)


def tick_table(name: str, headings: Sequence[str]) -> QTableWidget:
    table = QTableWidget(0, len(headings))
    style_table(table)
    table.setAccessibleName(name)
    table.setHorizontalHeaderLabels(headings)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().setStretchLastSection(True)
    table.horizontalHeader().setResizeContentsPrecision(200)
    return table


def cell(text: str = "", ticked: bool | None = None, enabled: bool = True) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(f"<p>{html.escape(text)}</p>" if len(text) > 30 else "")
    usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
    flags = usable if enabled else Qt.ItemFlag.NoItemFlags
    if ticked is not None:
        flags |= Qt.ItemFlag.ItemIsUserCheckable
        set_ticked(item, ticked)
    item.setFlags(flags)
    return item


def set_ticked(item: QTableWidgetItem, ticked: bool) -> None:
    item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)


def is_ticked(item: QTableWidgetItem) -> bool:
    return item.checkState() is Qt.CheckState.Checked


def fill(table: QTableWidget, rows: Sequence[Sequence[QTableWidgetItem]]) -> None:
    table.blockSignals(True)
    table.setRowCount(len(rows))
    for i, items in enumerate(rows):
        for j, item in enumerate(items):
            table.setItem(i, j, item)
    table.blockSignals(False)
    for j in range(table.columnCount() - 1):
        table.resizeColumnToContents(j)
        table.setColumnWidth(j, min(300, table.columnWidth(j) + 16))
