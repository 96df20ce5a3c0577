"""Wizard page: who took part, and their diagnosis."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit, QTableWidgetItem

from dgapp.analysis.checks import check_groups
from dgapp.core.study import Participants
from dgapp.readers.cells import fold_label
from dgapp.readers.diagnosis import choose_groups, read_diagnosis
from dgapp.readers.roster import Roster, by_name, find
from dgapp.readers.table import Table
from dgapp.ui.widgets import column, label, row
from dgapp.ui.wizard import guesses
from dgapp.ui.wizard.page import (
    Page,
    cell,
    column_choice,
    fill,
    incomplete,
    is_ticked,
    offer,
    tick_table,
)
from dgapp.ui.wizard.source_picker import SourcePicker


class ParticipantsPage(Page):
    def __init__(self, earlier: Participants | None) -> None:
        super().__init__()
        self._earlier = earlier
        self._column = earlier.diagnosis if earlier else None
        self._groups: dict[str, tuple[QTableWidgetItem, QLineEdit]] = {}
        # What the user chose for each group, which outlasts a file that cannot be read.
        self._choices: dict[str, tuple[bool, str]] = {}
        self.picker = SourcePicker("Add a table…")
        self.diagnosis = column_choice("Diagnosis column")
        self.groups = tick_table("Diagnosis groups", ("Group", "People", "Analyse as"))
        side = column(
            label("Diagnosis column", "heading"),
            self.diagnosis,
            self.groups,
            label("Untick a group to leave it out. Give groups one name to merge them.", "muted"),
        )
        body = row()
        body.setSpacing(20)
        body.addWidget(self.picker, 2)
        body.addLayout(side, 1)
        self.lay_out(
            "Participants",
            "Choose the table (CSV or TSV) that has a row for each person, with their ID and "
            "diagnosis. If age and sex are in another table, add that too.",
            body,
        )
        self.picker.changed.connect(self._read)
        self.diagnosis.textActivated.connect(self._choose_column)
        if earlier:
            self.picker.show_source(earlier)

    def check(self) -> None:
        self._show_groups()
        participants, tables = self.participants(), self.picker.tables()
        self.require_shared_ids([])
        found = find(participants.diagnosis, tables)
        labels = read_diagnosis(Roster(tables), found, participants.rename)
        labels = choose_groups(labels, participants)
        check_groups(labels.counts)

    def require_shared_ids(self, others: Sequence[Table]) -> None:
        tables = self.picker.tables()
        diagnosed = [table for table, _ in find(self.diagnosis.currentText(), tables)]
        Roster([*tables, *others]).require_shared_ids(diagnosed)

    def participants(self) -> Participants:
        keys = self.picker.source_keys()
        if not self.diagnosis.currentText():
            raise incomplete("No diagnosis column is chosen.", "Choose it on the right.")
        names = {group: edit.text().strip() or group for group, (_, edit) in self._groups.items()}
        included = [group for group, (tick, _) in self._groups.items() if is_ticked(tick)]
        if not included:
            raise incomplete("No diagnosis group is included.", "Tick at least one.")
        groups = {fold_label(names[group]): names[group] for group in included}
        for group in self._groups.keys() - included:
            if fold_label(group) in groups:
                raise incomplete(
                    f"Another group is analysed as “{group}”, which is itself left out.",
                    "Tick it, or choose another name.",
                )
        order = [fold_label(name) for name in (self._earlier and self._earlier.groups) or ()]
        ordered = sorted(groups, key=lambda key: order.index(key) if key in order else len(order))
        return Participants(
            **keys,
            diagnosis=self.diagnosis.currentText(),
            groups=tuple(groups[key] for key in ordered),
            rename={group: names[group] for group in included if names[group] != group},
            site=self._earlier and self._earlier.site,
            family=self._earlier and self._earlier.family,
        )

    def _choose_column(self, name: str) -> None:
        self._column = name
        self._read()

    def _read(self) -> None:
        with self.reporting():
            self._show_groups()

    def _show_groups(self) -> None:
        self._choices |= {g: (is_ticked(t), edit.text()) for g, (t, edit) in self._groups.items()}
        self._groups = {}
        self.groups.setRowCount(0)
        self.diagnosis.clear()
        tables = self.picker.tables() if self.picker.rows else []
        names = list(by_name(tables))
        offer(self.diagnosis, names, self._column, guesses.diagnosis_column(names))
        if not self.diagnosis.currentText():
            return
        labels = read_diagnosis(Roster(tables), find(self.diagnosis.currentText(), tables), {})
        rows = []
        for group, people in labels.counts.items():
            included, name = self._choices.get(group) or self._first_choice(group)
            edit = QLineEdit(name)
            edit.setAccessibleName(f"Analyse {group} as")
            self._groups[group] = (cell(group, included), edit)
            rows.append((self._groups[group][0], cell(f"{people:,}")))
        fill(self.groups, rows)
        for number, (_, edit) in enumerate(self._groups.values()):
            self.groups.setCellWidget(number, 2, edit)

    def _first_choice(self, group: str) -> tuple[bool, str]:
        earlier = self._earlier
        if earlier is None or self._column != earlier.diagnosis:
            return True, group
        renamed = {fold_label(old): new for old, new in earlier.rename.items()}
        name = renamed.get(fold_label(group), group)
        return earlier.groups is None or fold_label(name) in map(fold_label, earlier.groups), name
