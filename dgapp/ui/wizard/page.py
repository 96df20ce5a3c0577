"""What the wizard's pages have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QComboBox, QTableWidget, QTableWidgetItem, QWizardPage

from dgapp.core.notice import InputError
from dgapp.ui.table_view import style_table
from dgapp.ui.widgets import Part, ProblemBanner, button, column, label, row

_STRAY_VALUES = ("not-a-number", "not-a-genotype", "not-an-allele-count")


class Page(QWizardPage):
    """Next is always there to press: it either goes on, or says what is still needed."""

    missing_requested = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.problem = ProblemBanner()
        self.missing_button = button("Count this value as missing", self._count_as_missing)
        self.missing_button.hide()

    def lay_out(self, title: str, introduction: str, body: Part) -> None:
        self.heading = label(title, "title")
        heading = (self.heading, label(introduction, "muted"))
        self.setLayout(
            column(
                *heading,
                row(self.problem, self.missing_button, grow=self.problem),
                body,
                grow=body,
                margin=6,
            )
        )

    def check(self) -> None:
        """Raise an `InputError` unless the user may go on."""

    def validatePage(self) -> bool:
        with self.reporting():
            self.check()
        return self.problem.notice is None

    def cleanupPage(self) -> None:
        """Back loses nothing."""

    @contextmanager
    def reporting(self) -> Iterator[None]:
        self.problem.report(None)
        QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
        try:
            yield
        except InputError as error:
            self.problem.report(error.notice)
        finally:
            QApplication.restoreOverrideCursor()
            notice = self.problem.notice
            self.missing_button.setVisible(notice is not None and notice.code in _STRAY_VALUES)

    def _count_as_missing(self) -> None:
        if self.problem.notice:
            self.missing_requested.emit(self.problem.notice.place)
        self.validatePage()


def incomplete(cause: str, remedy: str) -> InputError:
    return InputError("incomplete", cause, remedy)


def column_choice(name: str) -> QComboBox:
    box = QComboBox(placeholderText="Choose a column")
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(16)
    box.setMaxVisibleItems(20)
    return box


def offer(box: QComboBox, names: Sequence[str], *preferred: str | None) -> None:
    """Fill the list, and choose the first of `preferred` that it has."""
    box.clear()
    box.addItems(names)
    exact, any_case = Qt.MatchFlag.MatchExactly, Qt.MatchFlag.MatchFixedString
    positions = (
        box.findText(name, flag) for name in preferred if name for flag in (exact, any_case)
    )
    box.setCurrentIndex(next((position for position in positions if position >= 0), -1))


def tick_table(name: str, headings: Sequence[str]) -> QTableWidget:
    table = QTableWidget(0, len(headings))
    style_table(table)
    table.setAccessibleName(name)
    table.setHorizontalHeaderLabels(headings)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().setStretchLastSection(True)
    table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
    return table


def cell(text: str = "", ticked: bool | None = None, enabled: bool = True) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    flags = Qt.ItemFlag.ItemIsEnabled if enabled else Qt.ItemFlag.NoItemFlags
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
        table.setColumnWidth(j, table.columnWidth(j) + 16)
