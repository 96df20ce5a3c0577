"""Wizard page: what to adjust for."""

from PySide6.QtWidgets import QTableWidgetItem

from dgapp.core.notice import listing
from dgapp.core.study import Study
from dgapp.readers.blocks import is_demographic
from dgapp.readers.cells import Column, fold
from dgapp.readers.identifiers import is_identifier
from dgapp.readers.numbers import is_numeric
from dgapp.ui.wizard.block_editor import BlockEditor
from dgapp.ui.wizard.blocks_page import BlocksPage
from dgapp.ui.wizard.page import Page, cell, fill, is_ticked, set_ticked, tick_table
from dgapp.ui.wizard.participants_page import ParticipantsPage
from dgapp.ui.wizard.target_page import TargetPage

Scope = BlockEditor | None  # one block, or all of them


class CovariatesPage(Page):
    def __init__(
        self,
        participants: ParticipantsPage,
        target: TargetPage | None,
        blocks: BlocksPage,
        earlier: Study | None,
    ) -> None:
        super().__init__()
        self._participants, self._target, self._blocks = participants, target, blocks
        self._suggest = earlier is None
        self.ticks: dict[tuple[str, Scope], QTableWidgetItem] = {}
        self._choices: dict[tuple[str, Scope], bool] = {}  # by folded name
        if earlier:
            self._choices = {(fold(name), None): True for name in earlier.participants.covariates}
            for editor, block in zip(blocks.editors, earlier.blocks, strict=True):
                self._choices |= {(fold(name), editor): True for name in block.covariates}
        self.table = tick_table("Covariates", ())
        self.table.itemChanged.connect(self._ticked)
        self.lay_out(
            "Covariates",
            "Tick what the measures should be adjusted for: usually age, sex and education, and "
            "head size (eTIV) for volumes. People who lack a ticked value are left out.",
            self.table,
        )

    def initializePage(self) -> None:
        self._choices |= {(fold(n), scope): is_ticked(t) for (n, scope), t in self.ticks.items()}
        self.ticks = {}
        with self.reporting():
            self._list_candidates()

    def chosen(self, scope: Scope) -> tuple[str, ...]:
        return tuple(n for (n, s), tick in self.ticks.items() if s is scope and is_ticked(tick))

    def _ticked(self, item: QTableWidgetItem) -> None:
        """All blocks and only some blocks exclude each other."""
        name, scope = next(key for key, tick in self.ticks.items() if tick is item)
        for (other_name, other_scope), tick in self.ticks.items():
            if is_ticked(item) and other_name == name and (scope is None) != (other_scope is None):
                set_ticked(tick, False)

    def _list_candidates(self) -> None:
        editors = self._blocks.editors
        single = any(ticked and s in editors for (_, s), ticked in self._choices.items())
        scopes = editors if len(editors) > 1 or single else []
        headings = [
            "Column",
            "All blocks" if scopes else "Adjust for it",
            *(f"Only {editor.name.text()}" for editor in scopes),
            "Read as",
        ]
        self.table.setRowCount(0)
        self.table.setColumnCount(len(headings))
        self.table.setHorizontalHeaderLabels(headings)
        rows = []
        for column in self._candidates():
            name = column.name
            usual = self._suggest and is_demographic(name)
            self.ticks[name, None] = cell("", self._choices.get((fold(name), None), usual))
            for editor in scopes:
                self.ticks[name, editor] = cell("", self._choices.get((fold(name), editor), False))
            ticks = [self.ticks[name, scope] for scope in (None, *scopes)]
            rows.append([cell(name), *ticks, cell(_describe(column))])
        fill(self.table, rows)

    def _candidates(self) -> list[Column]:
        """Every column that has no other use, the usual ones first."""
        editors = self._blocks.editors
        pages = [page for page in (self._participants, self._target, *editors) if page]
        chosen = {name for (name, _), ticked in self._choices.items() if ticked}
        used = {fold(name) for editor in editors for name in editor.ticked} - chosen
        used.add(fold(self._participants.participants().diagnosis))
        if self._target:
            used.add(fold(self._target.target().column))
        found: dict[str, Column] = {}
        for table in (table for page in pages for table in page.picker.tables()):
            for column in table.columns:
                if fold(column.name) not in used and not is_identifier(column.name):
                    found.setdefault(fold(column.name), column)
        return sorted(found.values(), key=lambda column: not is_demographic(column.name))


def _describe(column: Column) -> str:
    values = list(dict.fromkeys(filter(None, column.cells)))
    gaps = column.cells.count("")
    kind = f"Numbers, such as {', '.join(values[:2])}" if is_numeric(column) else ""
    return (kind or f"Categories: {listing(values, 4)}") + (f" ({gaps:,} missing)" if gaps else "")
