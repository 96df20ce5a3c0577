"""Wizard page: what to adjust for, and what to describe the participants by."""

import re
from contextlib import suppress

import numpy as np

from dgapp.atlases.measures import adni_name, is_total
from dgapp.core.arrays import Mask
from dgapp.core.cohort import is_score
from dgapp.core.labels import name_in_role
from dgapp.core.notice import InputError, listing
from dgapp.readers.joining.blocks import is_demographic, read_block
from dgapp.readers.joining.covariates import is_grouping, own_or_shared
from dgapp.readers.joining.description import is_ancestry, is_usually_described
from dgapp.readers.joining.head_size import head_size_for, is_head_size
from dgapp.readers.joining.roster import Found, Roster, by_name
from dgapp.readers.sheets.identifiers import is_identifier
from dgapp.readers.sheets.numbers import is_numeric
from dgapp.readers.sheets.sheet import Column
from dgapp.readers.spelling import fold
from dgapp.readers.tables.table import Table
from dgapp.study import Study
from dgapp.ui.data.wizard import losses
from dgapp.ui.data.wizard.block_editor import BlockEditor
from dgapp.ui.data.wizard.blocks_page import BlocksPage
from dgapp.ui.data.wizard.page import Page, as_stated
from dgapp.ui.data.wizard.participants_page import ParticipantsPage
from dgapp.ui.data.wizard.table_block import TableBlock
from dgapp.ui.data.wizard.target_page import TargetPage
from dgapp.ui.data.wizard.tick_table import Cell, TickTable
from dgapp.ui.shared.controls import Choice, captioned
from dgapp.ui.shared.widgets import column, label, row

_MOST_COMPONENTS = 5
TABLE_1, CATEGORIES = "In Table 1", "As categories"
Scope = BlockEditor | str | None  # one block, one of those two headings, or all blocks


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
        self._earlier = earlier.participants if earlier else None
        self.ticks: dict[tuple[str, Scope], Cell] = {}
        self._choices: dict[tuple[str, Scope], bool] = {}  # by folded name
        self._stated: dict[Scope, tuple[str, ...]] = {}
        self._usually_described: set[str] = set()
        self._head_sizes: dict[BlockEditor, str] = {}  # what each block takes if it states nothing
        if earlier:
            self._stated = {
                None: earlier.participants.covariates,
                TABLE_1: earlier.participants.describe or (),
                CATEGORIES: earlier.participants.categorical,
            }
            for editor, block in zip(blocks.editors, earlier.blocks, strict=True):
                if block.covariates is not None:
                    self._stated[editor] = block.covariates
            self._choices = {(fold(n), s): True for s, names in self._stated.items() for n in names}

        self.table = TickTable("Covariates", (), self._ticked)
        self.hint = label(role="info")
        self.loss = label(role="warning")
        self._people: Mask = np.zeros(0, dtype=bool)  # who has a diagnosis and every block
        self._columns: dict[str, Found] = {}
        self._roster = Roster([])
        self.site = Choice("Column of sites", lambda _: self.hint.hide())
        self.family = Choice("Column of families", lambda _: None)
        self.site.setToolTip("Measures are harmonised across sites (ComBat) and adjusted for site")
        self.family.setToolTip(
            "Participants with the same value are kept in the same cross-validation fold. Empty "
            "or 0 means no relatives."
        )
        site = captioned("Site or scanner, to harmonise:", self.site)
        family = captioned("Family, to keep relatives together:", self.family)
        self.lay_out(
            "Covariates",
            "Tick what the measures should be adjusted for: usually age, sex and education, and "
            "head size for volumes and areas. Participants with a missing covariate are "
            "excluded. Table 1 describes the participants by the covariates, and by anything "
            "else ticked for it.",
            column(self.table.filter, self.table, self.loss, row(site, family, None), self.hint),
        )

    def initializePage(self) -> None:
        self._choices |= {(fold(n), scope): t.ticked for (n, scope), t in self.ticks.items()}
        self.ticks = {}
        with self.reporting():
            self._list_candidates()

    def keys(self) -> dict[str, object]:
        """Return the keys of the participants that this page has controls for."""
        stated, described = self._earlier, self.chosen(TABLE_1)
        by_default = stated and stated.describe is None and {*described} == self._usually_described
        return {
            "covariates": self.chosen(None),
            "categorical": self.chosen(CATEGORIES),
            "describe": None if by_default else described,
            "site": as_stated(self.site.value, stated.site if stated else None),
            "family": as_stated(self.family.value, stated.family if stated else None),
        }

    def chosen(self, scope: Scope) -> tuple[str, ...]:
        """Return what is ticked. The study's own names come first, in its order and spelling.

        One that has no box to tick stays too, for as long as a table has that column.
        """
        boxes = {fold(n): (n, tick.ticked) for (n, s), tick in self.ticks.items() if s is scope}
        present = {fold(column.name) for table in self._tables() for column in table.columns}
        stated = {fold(name): (name, fold(name) in present) for name in self._stated.get(scope, ())}
        spellings = boxes | stated
        return tuple(spellings[key][0] for key, (_, ticked) in (stated | boxes).items() if ticked)

    def of_block(self, editor: BlockEditor) -> tuple[str, ...] | None:
        """Return a block's own covariates, or None if they are unstated and can stay so."""
        chosen, size = self.chosen(editor), self._head_sizes.get(editor)
        usual = [fold(size)] if size and not any(map(is_head_size, self.chosen(None))) else []
        as_usual = editor not in self._stated and [*map(fold, chosen)] == usual
        return None if as_usual and (self._earlier or not chosen) else chosen

    def _ticked(self, item: Cell) -> None:
        """Untick "all blocks" when one block is ticked, and the other way round."""
        name, scope = next(key for key, tick in self.ticks.items() if tick is item)
        if item.ticked and not isinstance(scope, str):
            for other in self._blocks.editors if scope is None else [None]:
                if tick := self.ticks.get((name, other)):
                    tick.set_ticked(False)
        self._show_loss()

    def _count_people(self, roster: Roster) -> None:
        self._people = ~np.isnan(self._participants.labels(roster).values)
        for editor in self._blocks.editors:
            self._people &= losses.having(roster, ((table, None) for table in editor.tables))
        self._columns, self._roster = by_name(list(roster.positions)), roster

    def _having(self, name: str) -> Mask:
        """Return who has a value in this column."""
        spellings = (own for own in self._columns if fold(own) == fold(name))
        return losses.having(
            self._roster, (pair for own in spellings for pair in self._columns[own])
        )

    def _show_loss(self) -> None:
        ticked = (
            n for (n, s), tick in self.ticks.items() if tick.ticked and not isinstance(s, str)
        )
        needs = {name: self._having(name) for name in ticked}
        self.loss.setText(losses.loss_text(self._people, needs, "Untick it to keep them."))
        self.loss.setVisible(bool(self.loss.text()))

    def _usual_covariates(self, candidates: list[Column]) -> set[str]:
        """Return the fullest column of age, of sex and of education, unless many people lack it.

        A polygenic score or a scan also takes the first genetic principal components.
        """
        usual: dict[tuple[bool, bool], str] = {}
        names = (each.name for each in candidates if is_demographic(each.name))
        for name in sorted(names, key=lambda name: -int(np.sum(self._having(name) & self._people))):
            if not losses.loses_many(self._people, self._having(name)):
                kind = "age" in fold(name), bool(re.search("edu|school", fold(name)))
                usual.setdefault(kind, name)
        target = self._target.target() if self._target else None
        if not (target and (target.score or target.scan or is_score(target.column))):
            return set(usual.values())
        ancestry = [each.name for each in candidates if is_ancestry(each.name)][:_MOST_COMPONENTS]
        had = (n for n in ancestry if not losses.loses_many(self._people, self._having(n)))
        return {*usual.values(), *had}

    def _list_candidates(self) -> None:
        editors, candidates = self._blocks.editors, self._candidates()
        roster = Roster(self._tables())
        self._count_people(roster)
        self._head_sizes = self._find_head_sizes(roster)
        adjusted = any(is_head_size(n) and s is None and t for (n, s), t in self._choices.items())
        sizes = {
            editor: fold(name)
            for editor, name in self._head_sizes.items()
            if editor not in self._stated and not adjusted
        }
        apart = self._differing_columns(candidates, roster)
        single = any(ticked and s in editors for (_, s), ticked in self._choices.items())
        single = single or bool(apart) or bool(sizes and self._earlier)
        scopes = editors if len(editors) > 1 or single else []
        headings = [
            "Column",
            "Adjust all blocks" if scopes else "Adjust for it",
            *(f"Only {editor.name.text()}" for editor in scopes),
            TABLE_1,
            CATEGORIES,
            "Holds",
        ]
        self.table.setColumnCount(len(headings))
        self.table.setHorizontalHeaderLabels(headings)
        own = {column.name for table in self._participants.tables for column in table.columns}
        proposed = set() if self._earlier else self._usual_covariates(candidates)
        undescribed = self._earlier is None or self._earlier.describe is None
        self._usually_described = {c.name for c in candidates if is_usually_described(c.name)} & own
        rows = []
        for candidate in candidates:
            name = candidate.name
            sized = [editor for editor, size in sizes.items() if size == fold(name)]
            usual: dict[Scope, bool] = {
                None: name in proposed or (bool(sized) and not scopes),
                **{editor: editor in sized for editor in scopes},
                TABLE_1: undescribed and name in self._usually_described,
            }
            # A block whose column differs from its namesakes has a row of its own.
            owners = apart.get(name, {})
            if not owners or fold(name) in map(fold, own):
                rows.append(self._row(name, name, candidate, usual, usual.keys() - owners.keys()))
            for editor, its_own in owners.items():
                shown = name_in_role(name, editor.name.text())
                rows.append(self._row(name, shown, its_own, usual, {editor}))
        self.table.fill(rows)
        self._show_loss()
        # Families are named like participants, so identifiers are offered too.
        every = [*self._participants.tables, *(self._target.picker.tables if self._target else ())]
        identifiers = [c for table in every for c in table.columns if is_identifier(c.name)]
        names = [c.name for c in (*candidates, *identifiers)]
        for choice, key in ((self.site, "site"), (self.family, "family")):
            before = choice.value if choice.count() else getattr(self._earlier, key, None)
            kept = [before] if before and fold(before) not in map(fold, names) else []
            choice.offer({"None": None} | {name: name for name in (*names, *kept)}, before)
        places = (c for c in candidates if re.match("site|cent(re|er)|scanner", fold(c.name)))
        sites = [c.name for c in places if is_grouping(c.name) and len(c.distinct - {""}) > 1]
        self.hint.setText(f"If scanners differ by {listing(sites)}, choose it above to harmonise.")
        self.hint.setVisible(bool(sites) and not self.site.value)

    def _row(
        self, name: str, shown: str, each: Column, usual: dict[Scope, bool], scopes: set[Scope]
    ) -> list[Cell]:
        """Return a column's row, which has boxes for these scopes."""
        cells = [Cell(shown)]
        for scope, ticked in usual.items():
            if scope in scopes:
                self.ticks[name, scope] = Cell("", self._choices.get((fold(name), scope), ticked))
            cells.append(self.ticks[name, scope] if scope in scopes else Cell(""))
        if not is_numeric(each) or is_grouping(name):
            kind = Cell("", ticked=True, enabled=False)
        elif (name, CATEGORIES) in self.ticks:  # its first row decides for all of this name
            kind = Cell("")
        else:
            ticked = self._choices.get((fold(name), CATEGORIES), False)
            kind = self.ticks[name, CATEGORIES] = Cell("", ticked)
        return [*cells, kind, Cell(_describe(each))]

    def _find_head_sizes(self, roster: Roster) -> dict[BlockEditor, str]:
        """Return the column of head size for each block that a study file would adjust for it."""
        found: dict[BlockEditor, str] = {}
        if not any(is_head_size(c.name) for table in roster.positions for c in table.columns):
            return found
        for editor in (each for each in self._blocks.editors if not each.draft.change):
            source, own = editor.block(), editor.tables
            with suppress(InputError):  # the page of blocks reports it
                block, _ = read_block(source, own, roster, ())
                if name := head_size_for(source, block, own, self._participants.tables, roster)[0]:
                    found[editor] = name
        return found

    def _differing_columns(
        self, candidates: list[Column], roster: Roster
    ) -> dict[str, dict[BlockEditor, Column]]:
        """Return, for each name that has other values in another table, each block's own column."""
        differing: dict[str, dict[BlockEditor, Column]] = {}
        for editor in self._blocks.editors:
            names = {fold(each.name) for table in editor.tables for each in table.columns}
            for name in (each.name for each in candidates if fold(each.name) in names):
                found, alone = own_or_shared(name, editor.tables, self._participants.tables, roster)
                if alone:
                    differing.setdefault(name, {})[editor] = found[0][1]
        return differing

    def _tables(self) -> list[Table]:
        """Return every table that the study uses."""
        tables = self._participants.tables
        if self._target:
            paths = self._target.target().paths
            tables += [table for table in self._target.picker.tables if table.file in paths]
        return tables + [table for editor in self._blocks.editors for table in editor.tables]

    def _candidates(self) -> list[Column]:
        """Return every column that has no other use, the usual ones first."""
        editors = self._blocks.editors
        used = {fold(name) for editor in editors for name in editor.ticked}
        for editor in editors:
            matches = editor.matches if isinstance(editor, TableBlock) else {}
            used |= {fold(n) for n, m in matches.items() if m.measure and not is_total(n)}
        used -= {name for (name, _), ticked in self._choices.items() if ticked}
        used.add(fold(self._participants.participants().diagnosis))
        if self._target:
            used.add(fold(self._target.target().column))

        found: dict[str, Column] = {}
        for each in (each for table in self._tables() for each in table.columns):
            usable = (
                each.filled.any()
                and not (each.variant or each.score)
                and not is_identifier(each.name)
            )
            if usable and fold(each.name) not in used:
                found.setdefault(fold(each.name), each)

        def rank(each: Column) -> tuple[bool, ...]:
            tests = (is_demographic, is_head_size, is_ancestry, is_usually_described)
            return *(not test(each.name) for test in tests), bool(each.not_a_measure)

        return sorted(found.values(), key=rank)


def _describe(each: Column) -> str:
    values = list(dict.fromkeys(filter(None, each.preview(len(each.values)))))
    gaps = int((~each.filled).sum())
    if not is_numeric(each) or is_grouping(each.name):
        kind = listing(values, 4)
    elif is_head_size(each.name):
        kind = "Head size (intracranial volume)"
    else:
        derived = any(notice.code == "derived-age" for notice in each.notices)
        meaning = "Years, from the dates" if derived else adni_name(each.name) or "Numbers"
        kind = f"{meaning}, such as {', '.join(values[:2])}"
    return kind + (f" ({gaps:,} missing)" if gaps else "")
