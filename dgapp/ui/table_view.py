"""A `TextTable` on the screen."""

import html
from dataclasses import replace

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QAction, QFont, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QWidget

from dgapp.core.notice import counted
from dgapp.reports.table_text import html_table, tab_separated
from dgapp.reports.text_table import TextTable
from dgapp.ui import feedback
from dgapp.ui.widgets import button, column, label, panel, row

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_TOP = QModelIndex()


class _Model(QAbstractTableModel):
    table = TextTable("", (), ())
    sorted_by: tuple[int, bool] | None = None  # a column, and whether it falls

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.table.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role == Role.DisplayRole:
            return self.table.rows[index.row()][index.column()]
        if role == Role.ToolTipRole and index.column() < self.table.text_columns:
            return f"<p>{html.escape(self.table.rows[index.row()][index.column()])}</p>"
        if role == Role.FontRole and index.row() == self.table.emphasised:
            font = QFont()
            font.setBold(True)
            return font
        return self._alignment(index.column()) if role == Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation is Qt.Orientation.Vertical:
            return None
        if role == Role.DisplayRole:
            by, falling = self.sorted_by or (None, False)
            return self.table.columns[section] + (" ▾" if falling else " ▴") * (by == section)
        return self._alignment(section) if role == Role.TextAlignmentRole else None

    def _alignment(self, section: int) -> Qt.AlignmentFlag:
        flag = Qt.AlignmentFlag
        side = flag.AlignLeft if section < self.table.text_columns else flag.AlignRight
        return side | flag.AlignVCenter


def style_table(view: QTableView) -> None:
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 9)
    view.horizontalHeader().setHighlightSections(False)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setAlternatingRowColors(True)
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)


def _is_simulated(widget: QWidget | None) -> bool:
    """A page that shows simulated data says so in a property."""
    return bool(widget and (widget.property("simulated") or _is_simulated(widget.parentWidget())))


class TableView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        style_table(self)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = QAction("Copy the table", self)
        copy.setShortcut(QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self.copy)
        self.addAction(copy)

    def copy(self) -> None:
        """Word takes the HTML, and a text editor the tabs. Excel takes either."""
        table, content = self.table, QMimeData()
        if _is_simulated(self):
            table = replace(table, title=f"Simulated data. {table.title}")
        content.setText(tab_separated(table))
        content.setHtml(html_table(table))
        QApplication.clipboard().setMimeData(content)
        feedback.announce(self, f"Copied the table, with its {counted(len(table.rows), 'row')}.")

    @property
    def table(self) -> TextTable:
        return self._model.table

    def show_table(
        self, table: TextTable, stretch: bool = True, sorted_by: tuple[int, bool] | None = None
    ) -> None:
        """With `stretch`, the last column of words takes whatever width is left."""
        self._model.beginResetModel()
        self._model.table, self._model.sorted_by = table, sorted_by
        self._model.endResetModel()
        self.setAccessibleName(table.title)
        self.ensurePolished()
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(100)
        for section in range(len(table.columns)):
            width = max(header.sectionSizeHint(section), self.sizeHintForColumn(section))
            header.resizeSection(section, width + (2 if sorted_by else 10))
        if stretch:
            header.setSectionResizeMode(table.text_columns - 1, QHeaderView.ResizeMode.Stretch)

    def fit_height(self) -> None:
        """Show every row, for a table on a page that scrolls as a whole."""
        rows = self.verticalHeader().length() + self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(rows + 2 * self.frameWidth())
        header = self.horizontalHeader()
        width = sum(
            max(header.sectionSizeHint(section), self.sizeHintForColumn(section)) + 12
            for section in range(len(self.table.columns))
        )
        self.setMinimumWidth(width)
        self.setMaximumWidth(max(width + 120, 560))  # so that the eye can follow a row
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def titled_table(table: TextTable, whole: bool = True) -> QWidget:
    """With its title and footnote. Unless it is shown `whole`, it scrolls."""
    view = TableView()
    view.show_table(table)
    copy = button("Copy", view.copy, "small")
    copy.setAccessibleName(f"Copy {table.title}")
    copy.setToolTip("Copy this table, to paste into Word or Excel")
    title = label(table.title, "heading")
    heading = panel(row(title, copy, grow=title))
    layout = column(heading, view, grow=view)
    layout.setSpacing(4)
    if whole:
        view.fit_height()
        heading.setMaximumWidth(view.maximumWidth())
    if table.footnote:
        layout.addWidget(label(table.footnote, "muted"))
    if whole:
        layout.addStretch(1)
    return panel(layout)
