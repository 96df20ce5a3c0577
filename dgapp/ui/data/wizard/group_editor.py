"""Which diagnosis groups are analysed, under which names, and in which order."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from dgapp.readers.spelling import fold_label
from dgapp.readers.study_files import Participants
from dgapp.ui.data.wizard.page import incomplete
from dgapp.ui.data.wizard.tick_table import Cell, TickTable
from dgapp.ui.shared.controls import line_edit
from dgapp.ui.shared.widgets import button, column, label, row


@dataclass
class _Choice:
    included: bool
    name: str
    place: float


class GroupEditor(QWidget):
    def __init__(self, earlier: Participants | None) -> None:
        super().__init__()
        self._earlier = earlier
        self._counts: Mapping[str, int] = {}
        self._column = ""
        # By column and group. They outlast a file that cannot be read.
        self._choices: dict[tuple[str, str], _Choice] = {}
        self.table = TickTable("Diagnosis groups", ("Group", "People", "Analyse as"), self._ticked)
        self.up = button("Move up", lambda: self._move(-1))
        self.down = button("Move down", lambda: self._move(1))
        hint = (
            "Untick a group to leave it out. Give groups one name to merge them. Controls go first."
        )
        self.setLayout(column(self.table, row(self.up, self.down, None), label(hint, "muted")))
        self.table.currentCellChanged.connect(self._enable_moves)
        self._enable_moves()

    def show_groups(self, column_name: str, counts: Mapping[str, int]) -> None:
        self._column, self._counts = column_name, counts
        for number, group in enumerate(counts):
            self._choices.setdefault((column_name, group), self._first_choice(group, number))
        groups = self._groups()
        self.table.fill([(Cell(g, c.included), Cell(f"{counts[g]:,}")) for g, c in groups.items()])
        for number, (group, choice) in enumerate(groups.items()):
            edit = line_edit(f"Analyse {group} as", choice.name)
            edit.textEdited.connect(partial(setattr, choice, "name"))
            self.table.setCellWidget(number, 2, edit)
        self._enable_moves()

    def keys(self) -> dict[str, object]:
        """Return `groups` and `rename`, or nothing if the study's own still hold."""
        if self._as_earlier():
            return {}
        names = {g: c.name.strip() or g for g, c in self._groups().items() if c.included}
        if not names:
            raise incomplete("No diagnosis group is included.", "Tick at least one.")
        groups = {fold_label(name): name for name in names.values()}
        for group in self._counts.keys() - names.keys():
            if fold_label(group) in groups:
                cause = f"Another group is analysed as “{group}”, which is itself left out."
                raise incomplete(cause, "Tick it, or choose another name.")
        rename = {group: name for group, name in names.items() if name != group}
        return {"groups": tuple(groups.values()), "rename": rename}

    def _as_earlier(self) -> bool:
        """Return whether no choice was changed, and the file still has every listed group."""
        earlier, choices = self._earlier, self._groups()
        if earlier is None or fold_label(self._column) != fold_label(earlier.diagnosis):
            return False
        first = {group: self._first_choice(group, k) for k, group in enumerate(self._counts)}
        present = {fold_label(choice.name) for choice in choices.values()}
        return choices == first and present.issuperset(map(fold_label, earlier.groups or ()))

    def _groups(self) -> dict[str, _Choice]:
        choices = {group: self._choices[self._column, group] for group in self._counts}
        return dict(sorted(choices.items(), key=lambda item: item[1].place))

    def _first_choice(self, group: str, number: int) -> _Choice:
        earlier = self._earlier
        if earlier is None or fold_label(self._column) != fold_label(earlier.diagnosis):
            return _Choice(True, group, number)
        renamed = {fold_label(old): new for old, new in earlier.rename.items()}
        name = renamed.get(fold_label(group), group)
        order = [fold_label(each) for each in earlier.groups or ()]
        if fold_label(name) in order:
            return _Choice(True, name, order.index(fold_label(name)))
        return _Choice(not order, name, len(order) + number)

    def _ticked(self, item: Cell) -> None:
        list(self._groups().values())[item.row()].included = item.ticked

    def _move(self, step: int) -> None:
        choices, here = list(self._groups().values()), self.table.currentRow()
        choices.insert(here + step, choices.pop(here))
        for place, choice in enumerate(choices):
            choice.place = place
        self.show_groups(self._column, self._counts)
        self.table.setCurrentCell(here + step, 1)

    def _enable_moves(self) -> None:
        here = self.table.currentRow()
        self.up.setEnabled(here > 0)
        self.down.setEnabled(0 <= here < self.table.rowCount() - 1)
