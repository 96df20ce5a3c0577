"""The dialog that shows each measure's gene, and lets it be corrected."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from dgapp.core.cohort import Cohort
from dgapp.core.notice import Notice, counted
from dgapp.genes.mapping import BY_HAND, genes_of
from dgapp.genes.names import gene_names
from dgapp.readers.spelling import fold
from dgapp.ui.shared.controls import search_box
from dgapp.ui.shared.feedback import ProblemBanner
from dgapp.ui.shared.study_editor import StudyEditor, editor_of
from dgapp.ui.shared.table_view import style_table
from dgapp.ui.shared.widgets import button, column, label

_GENE = 2  # its column
_HINT = (
    "Pathways and STRING go by these genes. To correct one, select it and type its symbol. "
    "Clear it to say that the measure has none."
)


def genes_button(cohort: Cohort) -> QPushButton:
    def show() -> None:
        if (editor := editor_of(own)) and editor.allows():
            GenesDialog(own.window(), cohort, editor).open()

    own = button("Genes…", show, "small", "See and correct which gene each measure is of")
    return own


class GenesDialog(QDialog):
    def __init__(self, parent: QWidget, cohort: Cohort, editor: StudyEditor) -> None:
        super().__init__(parent)
        self.setWindowTitle("The measures' genes")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(760, 600)
        self._editor, self.problem = editor, ProblemBanner()
        rows = [
            (block.name, feature.name, gene.symbol, gene.source or "Not found")
            for block in cohort.blocks
            for feature, gene in zip(block.features, genes_of(block), strict=True)
            if not feature.region
        ]
        self._rows = sorted(rows, key=lambda row: bool(row[_GENE]))  # those without come first
        self.table = QTableWidget(len(rows), 4)
        style_table(self.table)
        self.table.setAccessibleName("Each measure's gene")
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectItems)
        self.table.setHorizontalHeaderLabels(["Block", "Measure", "Gene", "Found by"])
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setDefaultSectionSize(140)
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        for i, cells in enumerate(self._rows):
            for j, text in enumerate(cells):
                self.table.setItem(i, j, item := QTableWidgetItem(text))
                if j != _GENE:
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
        self.table.currentCellChanged.connect(lambda i, *_: self.table.setCurrentCell(i, _GENE))
        self.table.itemChanged.connect(self._typed)
        self.search = search_box("Find a measure or a gene", self._filter)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(self._apply)
        self.buttons.rejected.connect(self.reject)
        known = sum(bool(row[_GENE]) for row in rows)
        heading = label(f"{known:,} of {counted(len(rows), 'measure')} have a gene", "heading")
        parts = heading, label(_HINT, "muted"), self.search, self.table, self.problem, self.buttons
        self.setLayout(column(*parts, grow=self.table, margin=14))

    def _typed(self, item: QTableWidgetItem) -> None:
        if item.column() == _GENE and (source := self.table.item(item.row(), _GENE + 1)):
            *_, before, found_by = self._rows[item.row()]
            source.setText(found_by if item.text().strip() == before else BY_HAND)

    def _filter(self) -> None:
        for i, cells in enumerate(self._rows):
            self.table.setRowHidden(i, fold(self.search.text()) not in fold(" ".join(cells)))

    def _apply(self) -> None:
        changes: dict[str, dict[str, str]] = {}
        for i, (block, name, before, _) in enumerate(self._rows):
            item = self.table.item(i, _GENE)
            if item and (typed := item.text().strip()) != before:
                if not (symbol := gene_names().approved(typed)) and typed:
                    cause, remedy = f"There is no gene “{typed}”.", "Use a symbol such as MAPT."
                    self.problem.report(Notice("unknown-gene", "error", cause, remedy))
                    self.table.setCurrentItem(item)
                    return
                changes.setdefault(block, {})[name] = symbol
        study, count = self._editor.study(), sum(map(len, changes.values()))
        blocks = [b.changed(genes=b.genes | changes.get(b.name, {})) for b in study.blocks]
        done = f"Corrected the gene of {counted(count, 'measure')}, for the next run."
        self.accept()
        self._editor.change(study.changed(blocks=blocks), done)
