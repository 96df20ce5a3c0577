"""A block that comes from tables: which columns it uses, and which region each is."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox

from dgapp.atlases.catalogue import ATLASES, EDITIONS
from dgapp.atlases.matching import Match, repeated_measures
from dgapp.atlases.measures import SUVR, adni_name
from dgapp.core.notice import counted
from dgapp.core.regions import Region
from dgapp.readers.images.extraction import choose_atlas
from dgapp.readers.joining import blocks
from dgapp.readers.joining.change import first_visits
from dgapp.readers.joining.roster import by_name
from dgapp.readers.sheets.sheet import Column, same_name
from dgapp.readers.spelling import fold
from dgapp.readers.study_files import BlockSource, DataFile, Source
from dgapp.readers.tables.id_column import Known
from dgapp.readers.tables.layout import Layout
from dgapp.readers.tables.table import MakeTable, Table, make_visits
from dgapp.ui.data.wizard.block_editor import BlockEditor
from dgapp.ui.data.wizard.page import ask_for_tables, incomplete
from dgapp.ui.data.wizard.source_picker import SourcePicker
from dgapp.ui.data.wizard.tick_table import Cell, TickTable
from dgapp.ui.shared.controls import Choice, captioned
from dgapp.ui.shared.waiting import keep_alive, wait_for
from dgapp.ui.shared.widgets import button, column, label, row, split

# A table has only the regions that it names, so each atlas is offered in its last, whole edition.
_ATLASES = {"Automatic": None} | {e.atlas.title: name for name, e in EDITIONS.items()}
_NEVER = (blocks.IN_USE, blocks.IDENTIFIER, blocks.TEXT)


class TableBlock(BlockEditor):
    def __init__(
        self,
        block: BlockSource,
        new: bool,
        in_use: Callable[[Source], set[str]],
        siblings: Sequence[BlockEditor],
        stated_role: Callable[[Column], str | None],
    ) -> None:
        """Show a block. It shares no column with the `siblings` on its page."""
        super().__init__(block, _ATLASES, new)
        self._in_use, self._siblings, self._stated_role = in_use, siblings, stated_role
        self.ticks: dict[str, Cell] = {}
        self.matches: dict[str, Match] = {}
        self._unusual: set[str] = set()  # can be ticked, though they are no measures by default
        self._choices: dict[str, bool] = {}
        adding, hint = "Add a table to this block…", "Drop a table here."
        self.picker = SourcePicker(adding, self._ask_for_tables, self.changed.emit, hint)
        self.picker.add(block.files, new, choose_tracer=new)
        self.measure = Choice("Measure", self._choose_measure, 8)
        self.columns = TickTable("Columns of this block", ("Use", "Understood as"), self._ticked)
        self.region = Choice("Region of the selected column", self._correct)
        self.region.setPlaceholderText("Select a column to correct its region")
        self.summary = label(role="muted")
        self.all_button = button("All", lambda: self._tick_shown(True))
        self.none_button = button("None", lambda: self._tick_shown(False))
        self._measure_row = captioned("Measure:", self.measure)
        self.change = QCheckBox("Use the yearly rate of change")
        self.change.setToolTip("Each person's slope over all visits, which must span six months")
        self.change.setChecked(block.change)
        self.change.clicked.connect(lambda ticked: self._set(change=ticked))
        self.time = Choice("Column of times", lambda name: self._set(time_column=name), 8)
        self._time_row = captioned("Time:", self.time)
        right = column(
            row(self._measure_row, captioned("Atlas:", self.atlas)),
            row(self.change, self._time_row),
            row(self.columns.filter, self.all_button, self.none_button, grow=self.columns.filter),
            self.columns,
            captioned("The selected column is:", self.region),
            self.summary,
        )
        self.setLayout(split(column(self.heading, self.picker), right, margin=10))
        self.columns.currentCellChanged.connect(self._show_region)
        if new:
            self._set_ticks({name: False for other in self._sharing() for name in other.ticked})

    @property
    def paths(self) -> Sequence[Path]:
        return self.picker.paths

    @property
    def ticked(self) -> list[str]:
        return [name for name, tick in self.ticks.items() if tick.ticked]

    @property
    def _made(self) -> list[str]:
        """Return the names of its new variables."""
        return [name for name, found in by_name(self.tables).items() if found[0][1].definition]

    def read(self, visit: str | None, people: Known, make: MakeTable) -> None:
        """List the columns of the chosen tables, keeping the user's ticks."""
        selected, scrolled = self._selected, self.columns.verticalScrollBar().value()
        self.ticks, self._unusual, self.matches, self.tables = {}, set(), {}, []
        self.columns.setRowCount(0)
        self.summary.clear()
        try:
            self.tables = self.picker.read(
                visit, make=self._rows if self.draft.change else make, known=people
            )
        finally:
            self._show_change()
        columns, made = by_name(self.tables), self._made
        corrections = {k: v for k, v in self.draft.regions.items() if same_name(k, columns)}
        draft = super().block().changed(files=self.picker.files(), regions=corrections)
        in_use = self._in_use(draft)

        def judge(_: object) -> tuple[dict[str, Match], dict[str, str | None]]:
            matches = blocks.match_block(draft, list(columns), made)
            measure, folded = blocks.default_measure(draft, matches), {*map(fold, columns)}
            return matches, {
                name: blocks.reason_to_leave_out(
                    name, found, matches[name], measure, in_use, folded
                )
                for name, found in columns.items()
            }

        self.matches, reasons = wait_for(self, f"Reading {draft.name}", judge)
        listed = {fold(name) for name in self.draft.columns or ()}
        excluded = {fold(name) for name in self.draft.exclude}
        regional = 2 * sum(bool(match.region) for match in self.matches.values()) > len(columns)
        plain, rows = "no atlas region" if regional else "a measure", []
        for name in sorted(reasons, key=lambda name: reasons[name] is not None):
            reason, match = reasons[name], self.matches[name]
            if reason == blocks.TEXT and (match.region or fold(name) in listed):
                reason = None  # its text is an error to report
            if reason == blocks.OTHER_MEASURE and match.measure and fold(name) not in listed:
                continue
            if reason in _NEVER:
                tick = Cell(name, ticked=False, enabled=False)
            else:
                wanted = fold(name) in listed if listed else not reason
                first = wanted and fold(name) not in excluded
                tick = self.ticks[name] = Cell(name, self._choices.get(name, first))
                self._unusual |= {name} if reason else set()
            if name in made:
                tick, reason = Cell(name, ticked=True, enabled=False), "a new variable"
            elif role := self._stated_role(columns[name][0][1]):  # which overrides its tick
                tick, reason = Cell(name, role == "measure", enabled=False), "set under Variables"
            meaning = reason or (match.region.label if match.region else plain)
            meaning += f" ({own})" if not match.region and (own := adni_name(name)) else ""
            meaning += " (set by hand)" if name in corrections else ""
            meaning = meaning[0].upper() + meaning[1:]
            rows.append((tick, Cell(meaning, enabled=reason not in _NEVER)))
        keep_alive()  # thousands of columns take a while to judge, and again to list
        self.columns.fill(rows)
        if selected in self.ticks:
            self.columns.setCurrentItem(self.ticks[selected])
            self.columns.verticalScrollBar().setValue(scrolled)
        measures = [*repeated_measures(self.matches), *filter(None, [draft.measure])]
        together = {} if SUVR in measures else {"All of them": None}
        chosen = blocks.default_measure(draft, self.matches)
        self.measure.offer({**{name: name for name in measures}, **together}, chosen)
        self._measure_row.setVisible(bool(measures))
        self._show_region()
        self._summarise()

    def _rows(self, layout: Layout, file: DataFile, _: str | None) -> Table:
        return first_visits(make_visits(layout, file, self.draft.time_column))

    def _show_change(self) -> None:
        """Offer the rate of change, if people have several visits."""
        names = {name: name for name in self.picker.column_names}
        self.time.offer({"Automatic": None} | names, self.draft.time_column)
        self.change.setVisible(self.draft.change or self.picker.has_visits)
        self._time_row.setVisible(self.draft.change)

    def block(self) -> BlockSource:
        regions = {k: v for k, v in self.draft.regions.items() if same_name(k, self.matches)}
        block = super().block().changed(files=self.picker.files(), regions=regions)
        if not (ticked := self.ticked or self._made):
            remedy = "Tick some, or remove the block."
            raise incomplete(f"The block {block.name} has no columns.", remedy)
        named = (*(block.columns or ()), *block.exclude)
        if not (self._new or self._choices) and all(same_name(n, self.matches) for n in named):
            return block
        unticked = [n for n, t in self.ticks.items() if not t.ticked and n not in self._unusual]
        if self._unusual.intersection(ticked) or len(ticked) < len(unticked) or block.columns:
            return block.changed(columns=tuple(ticked), exclude=())
        return block.changed(exclude=tuple(unticked))

    def follow_the_study_visit(self) -> None:
        for editor in self.picker.editors:
            editor.options.state(visit=None)

    def _sheets(self) -> set[str]:
        files = (editor.settled() for editor in self.picker.editors)
        return {file.model_dump_json(include={"path", "sheet", "keep"}) for file in files}

    def _sharing(self) -> list["TableBlock"]:
        """Return the other blocks that use the same rows of the same sheet."""
        others = (b for b in self._siblings if isinstance(b, TableBlock) and b is not self)
        return [other for other in others if other._sheets() & self._sheets()]

    def _claim(self, names: Sequence[str]) -> None:
        """Untick these columns in the other blocks that come from the same sheet."""
        for other in self._sharing():
            other._set_ticks(dict.fromkeys(names, False))

    def _ask_for_tables(self) -> None:
        self.picker.add_new([DataFile(path=p) for p in ask_for_tables(self)], choose_tracer=True)
        self.changed.emit()

    def _choose_measure(self, measure: str | None) -> None:
        if fold(self.name.text()) == fold(self.draft.measure or "") and measure:
            self.name.setText(measure[0].upper() + measure[1:])
        self._choices.clear()
        self._set(measure=measure, columns=None, exclude=())

    @property
    def _selected(self) -> str | None:
        item = self.columns.item(self.columns.currentRow(), 0)
        return item.text() if item else None

    def _show_region(self) -> None:
        match = self.matches.get(self._selected or "")
        self.region.setEnabled(match is not None)
        if match is None:
            self.region.offer(())
            return
        atlas = choose_atlas(self.draft.atlas, self.draft.own_atlas)
        # The atlas that the block mostly uses comes first.
        used = [m.region.atlas for m in self.matches.values() if m.region]
        atlases = [atlas] if atlas else sorted(ATLASES.values(), key=lambda a: -used.count(a.key))
        options: dict[str, Region | None] = {"No atlas region": None}
        for each in atlases:
            ordered = sorted((*each.regions, *each.pairs), key=lambda region: region.label)
            options |= {f"{region.label} ({each.title})": region for region in ordered}
        self.region.offer(options, match.region)

    def _correct(self, region: Region | None) -> None:
        if name := self._selected:
            self._set(regions=self.draft.regions | {name: region.name if region else ""})

    def _set_ticks(self, choices: dict[str, bool]) -> None:
        self._choices |= choices
        with QSignalBlocker(self.columns):
            for name in choices.keys() & self.ticks.keys():
                self.ticks[name].set_ticked(choices[name])
        self._summarise()

    def _tick_shown(self, ticked: bool) -> None:
        names = (self.columns.item(i, 0) for i in range(self.columns.rowCount()))
        shown = [n.text() for i, n in enumerate(names) if n and not self.columns.isRowHidden(i)]
        self._set_ticks({name: ticked and name not in self._unusual for name in shown})
        self._claim(self.ticked)

    def _ticked(self, item: Cell) -> None:
        self._set_ticks({item.text(): item.ticked})
        self._claim([item.text()] if item.ticked else [])

    def _summarise(self) -> None:
        ticked = self.ticked
        regions = sum(self.matches[name].region is not None for name in ticked)
        drawn = f", {regions:,} of them drawn on the brain" if regions else ""
        self.summary.setText(counted(len(ticked), "measure") + drawn)
