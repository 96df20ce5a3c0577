"""Wizard page: what to adjust for, and what to describe the participants by."""

import re

from PySide6.QtWidgets import QTableWidgetItem

from dgapp.atlases.spellings import VOLUME, adni_name, is_total, words
from dgapp.core.notice import listing
from dgapp.core.study import Study
from dgapp.readers.blocks import is_demographic
from dgapp.readers.cells import Column, fold
from dgapp.readers.covariates import is_grouping
from dgapp.readers.description import is_usually_described
from dgapp.readers.identifiers import is_identifier
from dgapp.readers.numbers import is_numeric
from dgapp.ui.controls import (
    Choice,
    RowFilter,
    captioned,
    cell,
    fill,
    is_ticked,
    set_ticked,
    tick_table,
)
from dgapp.ui.widgets import column, row
from dgapp.ui.wizard.block_editor import BlockEditor
from dgapp.ui.wizard.blocks_page import BlocksPage
from dgapp.ui.wizard.page import Page
from dgapp.ui.wizard.participants_page import ParticipantsPage
from dgapp.ui.wizard.table_block import TableBlock
from dgapp.ui.wizard.target_page import TargetPage

TABLE_1, CATEGORIES = "In Table 1", "As categories"
Scope = BlockEditor | str | None  # one block, one of those two headings, or all blocks

_HEAD_SIZE = re.compile(r"e?tiv|icv|st10cv|(estimatedtotal)?intracranialvol")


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
        self._earlier = earlier
        self.ticks: dict[tuple[str, Scope], QTableWidgetItem] = {}
        self._choices: dict[tuple[str, Scope], bool] = {}  # by folded name
        if earlier:
            chosen: dict[Scope, tuple[str, ...]] = {
                None: earlier.participants.covariates,
                TABLE_1: earlier.participants.describe or (),
                CATEGORIES: earlier.participants.categorical,
            }
            chosen |= zip(blocks.editors, (b.covariates for b in earlier.blocks), strict=True)
            self._choices = {(fold(n), scope): True for scope in chosen for n in chosen[scope]}
        self.table = tick_table("Covariates", ())
        self.filter = RowFilter(self.table, "Find columns")
        self.site = Choice("Column of sites", lambda _: None)
        self.family = Choice("Column of families", lambda _: None)
        self.site.setToolTip("Measures are harmonised across its values, and it is set aside")
        self.family.setToolTip("Those who share a value stay in one fold. Empty or 0 means none.")
        self.table.itemChanged.connect(self._ticked)
        self.lay_out(
            "Covariates",
            "Tick what the measures should be adjusted for: usually age, sex and education, and "
            "head size for volumes and areas. People who lack such a value are left out. Table 1 "
            "describes the participants by the covariates, and by anything else ticked for it.",
            column(
                self.filter,
                self.table,
                row(
                    captioned("Site or scanner, to harmonise:", self.site),
                    captioned("Family, to keep relatives together:", self.family),
                    None,
                ),
            ),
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
        if is_ticked(item) and not isinstance(scope, str):
            for other in self._blocks.editors if scope is None else [None]:
                if tick := self.ticks.get((name, other)):
                    set_ticked(tick, False)

    def _list_candidates(self) -> None:
        editors, candidates = self._blocks.editors, self._candidates()
        single = any(ticked and s in editors for (_, s), ticked in self._choices.items())
        scopes = editors if len(editors) > 1 or single else []
        headings = [
            "Column",
            "Adjust all blocks" if scopes else "Adjust for it",
            *(f"Only {editor.name.text()}" for editor in scopes),
            TABLE_1,
            CATEGORIES,
            "Holds",
        ]
        self.table.setRowCount(0)
        self.table.setColumnCount(len(headings))
        self.table.setHorizontalHeaderLabels(headings)
        head_size = next((c.name for c in candidates if _is_head_size(c.name)), None)
        sized = [editor for editor in editors if _grows_with_the_head(editor)]
        own = {column.name for table in self._participants.tables for column in table.columns}
        new = self._earlier is None
        undescribed = self._earlier is None or self._earlier.participants.describe is None
        rows = []
        for candidate in candidates:
            name, size = candidate.name, new and candidate.name == head_size
            usual: dict[Scope, bool] = {
                None: (new and is_demographic(name)) or (size and bool(sized) and not scopes),
                **{editor: size and editor in sized for editor in scopes},
                TABLE_1: undescribed and name in own and is_usually_described(name),
            }
            for scope, ticked in usual.items():
                self.ticks[name, scope] = cell("", self._choices.get((fold(name), scope), ticked))
            ticks = [self.ticks[name, scope] for scope in usual]
            if is_numeric(candidate) and not is_grouping(name):
                ticked = self._choices.get((fold(name), CATEGORIES), False)
                kind = self.ticks[name, CATEGORIES] = cell("", ticked)
            else:
                kind = cell("", ticked=True, enabled=False)
            rows.append([cell(name), *ticks, kind, cell(_describe(candidate))])
        fill(self.table, rows)
        self.filter.apply()
        # Families are named like participants, so identifiers are offered too.
        every = [*self._participants.tables, *(self._target.picker.tables if self._target else ())]
        names = [c.name for c in candidates] + [
            c.name for t in every for c in t.columns if is_identifier(c.name)
        ]
        stated = self._earlier.participants if self._earlier else None
        for choice, key in ((self.site, "site"), (self.family, "family")):
            before = choice.value if choice.count() else getattr(stated, key, None)
            kept = [before] if before and fold(before) not in map(fold, names) else []
            choice.offer({"None": None} | {name: name for name in (*names, *kept)}, before)

    def _candidates(self) -> list[Column]:
        """Every column that has no other use, the usual ones first."""
        editors = self._blocks.editors
        used = {fold(name) for editor in editors for name in editor.ticked}
        for editor in editors:
            matches = editor.matches if isinstance(editor, TableBlock) else {}
            used |= {fold(n) for n, m in matches.items() if m.measure and not is_total(n)}
        used -= {name for (name, _), ticked in self._choices.items() if ticked}
        used.add(fold(self._participants.participants().diagnosis))
        tables = self._participants.tables
        if self._target:
            target = self._target.target()
            used.add(fold(target.column))
            tables += [table for table in self._target.picker.tables if table.file in target.paths]
        tables += (table for editor in editors for table in editor.tables)
        found: dict[str, Column] = {}
        for each in (each for table in tables for each in table.columns):
            usable = any(each.cells) and not each.variant and not is_identifier(each.name)
            if usable and fold(each.name) not in used:
                found.setdefault(fold(each.name), each)

        def rank(each: Column) -> tuple[bool, ...]:
            tests = (is_demographic, _is_head_size, is_usually_described)
            return *(not test(each.name) for test in tests), bool(each.aside)

        return sorted(found.values(), key=rank)


def _is_head_size(name: str) -> bool:
    return _HEAD_SIZE.fullmatch(words(name)) is not None


def _grows_with_the_head(editor: BlockEditor) -> bool:
    if not isinstance(editor, TableBlock):
        return False
    measures = {editor.matches[name].measure for name in editor.ticked} - {""}
    return bool(measures) and measures <= {VOLUME, "area"}


def _describe(each: Column) -> str:
    values = list(dict.fromkeys(filter(None, each.cells)))
    gaps = each.cells.count("")
    if not is_numeric(each) or is_grouping(each.name):
        kind = listing(values, 4)
    elif _is_head_size(each.name):
        kind = "Head size (intracranial volume)"
    else:
        derived = any(notice.code == "derived-age" for notice in each.notices)
        meaning = "Years, from the dates" if derived else adni_name(each.name) or "Numbers"
        kind = f"{meaning}, such as {', '.join(values[:2])}"
    return kind + (f" ({gaps:,} missing)" if gaps else "")
