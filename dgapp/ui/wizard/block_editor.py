"""One block in the wizard: its name, its tables and which columns to use."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QTableWidgetItem, QWidget

from dgapp.atlases.matching import match_feature
from dgapp.core.cohort import SIDES, Side
from dgapp.core.study import BlockSource, Source
from dgapp.readers.blocks import WHOLE_BRAIN, is_demographic, reason_to_leave_out
from dgapp.readers.cells import fold
from dgapp.readers.numbers import read_numbers
from dgapp.readers.roster import by_name
from dgapp.ui.widgets import button, column, label, row
from dgapp.ui.wizard.page import cell, fill, incomplete, is_ticked, set_ticked, tick_table
from dgapp.ui.wizard.source_picker import SourcePicker


class BlockEditor(QWidget):
    claimed = Signal(object)  # names of columns that were just ticked

    def __init__(
        self,
        name: str,
        side: Side | None,
        in_use: Callable[[Source], set[str]],
        earlier: BlockSource | None = None,
    ) -> None:
        super().__init__()
        self._in_use, self.earlier = in_use, earlier
        self._ticks: dict[str, QTableWidgetItem] = {}
        self._totals: set[str] = set()
        self._choices: dict[str, bool] = {}
        self.name = QLineEdit(name)
        self.name.setAccessibleName("Block name")
        self.side_choice = QComboBox()
        self.side_choice.addItems([f"Side {each}" for each in SIDES])
        self.side_choice.setCurrentIndex(SIDES.index(side) if side else -1)
        self.side_choice.setAccessibleName("Side of this block")
        self.picker = SourcePicker("Add a table to this block…")
        self.columns = tick_table("Columns of this block", ("Use", "Understood as"))
        self.summary = label(role="muted")
        ticks = row(
            self.summary,
            button("All", lambda: self._tick_all(True)),
            button("None", lambda: self._tick_all(False)),
            grow=self.summary,
        )
        layout = row(margin=10)
        layout.setSpacing(20)
        layout.addLayout(
            column(
                row(label("Name:", wrap=False), self.name, *[self.side_choice] * bool(side)),
                self.picker,
            ),
            1,
        )
        layout.addLayout(column(ticks, self.columns), 1)
        self.setLayout(layout)
        self.columns.itemChanged.connect(self._ticked)

    def read(self) -> None:
        """List the columns of the chosen tables, keeping the user's ticks."""
        self._ticks, self._totals, rows = {}, set(), []
        self.columns.setRowCount(0)
        self.summary.clear()
        if not self.picker.rows:
            return
        tables = self.picker.tables()
        in_use = self._in_use(self.picker.source())
        for name, found in by_name(tables).items():
            reason = reason_to_leave_out(name, found, in_use)
            region = match_feature(name, self.name.text()).region
            meaning = reason or (region.label if region else "a measure, not drawn on the brain")
            if reason in (None, WHOLE_BRAIN):
                tick = cell(name, self._choices.get(name, self._first_choice(name, not reason)))
                self._ticks[name] = tick
                self._totals |= {name} if reason else set()
            else:
                tick = cell(name, ticked=False, enabled=False)
            rows.append((tick, cell(meaning[0].upper() + meaning[1:], enabled=not reason)))
        fill(self.columns, rows)
        self._summarise()

    def check_numbers(self) -> None:
        columns = by_name(self.picker.tables())
        for _, found in (pair for name in self.ticked for pair in columns[name]):
            read_numbers(found)

    @property
    def side(self) -> Side | None:
        index = self.side_choice.currentIndex()
        return SIDES[index] if index >= 0 else None

    @property
    def ticked(self) -> list[str]:
        return [name for name, tick in self._ticks.items() if is_ticked(tick)]

    def block(self) -> BlockSource:
        name, ticked = self.name.text().strip(), self.ticked
        keys = self.picker.source_keys() | {"side": self.side}
        if not name:
            raise incomplete("A block has no name.", "Type one.")
        if not ticked:
            raise incomplete(f"The block {name} has no columns.", "Tick some, or remove the block.")
        unticked = [n for n, t in self._ticks.items() if not is_ticked(t) and n not in self._totals]
        if self._totals.intersection(ticked) or len(ticked) < len(unticked):
            return BlockSource(**keys, name=name, columns=tuple(ticked))
        return BlockSource(**keys, name=name, exclude=tuple(unticked))

    def shares_a_file(self, other: "BlockEditor") -> bool:
        return bool({r.file for r in self.picker.rows} & {r.file for r in other.picker.rows})

    def release(self, names: Sequence[str]) -> None:
        """Untick columns that another block has taken."""
        self._set_ticks(dict.fromkeys(names, False))

    def _first_choice(self, name: str, ordinary: bool) -> bool:
        if self.earlier is None:
            return ordinary and not is_demographic(name)
        listed = fold(name) in map(fold, self.earlier.columns) if self.earlier.columns else ordinary
        return listed and fold(name) not in map(fold, self.earlier.exclude)

    def _set_ticks(self, choices: dict[str, bool]) -> None:
        self._choices |= choices
        self.columns.blockSignals(True)
        for name in choices.keys() & self._ticks.keys():
            set_ticked(self._ticks[name], choices[name])
        self.columns.blockSignals(False)
        self._summarise()

    def _tick_all(self, ticked: bool) -> None:
        self._set_ticks({name: ticked and name not in self._totals for name in self._ticks})
        self.claimed.emit(self.ticked)

    def _ticked(self, item: QTableWidgetItem) -> None:
        self._set_ticks({item.text(): is_ticked(item)})
        self.claimed.emit([item.text()] * is_ticked(item))

    def _summarise(self) -> None:
        ticked = self.ticked
        regions = sum(match_feature(name, self.name.text()).region is not None for name in ticked)
        self.summary.setText(f"{len(ticked):,} measures, {regions:,} of them brain regions")
