"""Wizard page: who took part, and their diagnosis."""

from collections.abc import Sequence
from pathlib import Path

from dgapp.analysis.checks import check_groups
from dgapp.core.sources import Participants
from dgapp.readers.diagnosis import choose_groups, read_diagnosis
from dgapp.readers.roster import Labels, Roster, by_name, find
from dgapp.readers.sources import study_visit, with_age
from dgapp.readers.table import Table
from dgapp.ui.controls import TABLES, Choice, ask_for_files
from dgapp.ui.widgets import column, label, row
from dgapp.ui.wizard import guesses
from dgapp.ui.wizard.group_editor import GroupEditor
from dgapp.ui.wizard.page import Page, incomplete
from dgapp.ui.wizard.source_picker import SourcePicker


class ParticipantsPage(Page):
    takes_files = True

    def __init__(self, earlier: Participants | None) -> None:
        super().__init__()
        self._earlier = earlier
        self._column = earlier.diagnosis if earlier else None
        self.picker = SourcePicker(
            "Add tables…",
            lambda: self.add_files(ask_for_files(self, "Choose tables", TABLES)),
            "Drop tables here: CSV, TSV, text, Excel or SPSS.\n"
            "From ADNI: ADNIMERGE, or DXSUM and PTDEMOG.",
        )
        self.diagnosis = Choice("Diagnosis column", self._choose_column)
        self.groups = GroupEditor(earlier)
        body = row()
        body.setSpacing(20)
        body.addWidget(self.picker, 2)
        body.addLayout(column(label("Diagnosis column", "heading"), self.diagnosis, self.groups), 1)
        self.lay_out(
            "Participants",
            "Choose the table that has each person's ID and diagnosis. If age and sex are in "
            "another table, add that too. The visit chosen here holds for the whole study.",
            body,
        )
        self.picker.changed.connect(self.refresh)
        self.picker.add(earlier.files if earlier else ())

    @property
    def visit(self) -> str | None:
        return study_visit([editor.file for editor in self.picker.editors])

    @property
    def tables(self) -> list[Table]:
        return with_age(self.picker.tables, self.diagnosis.value)

    def initializePage(self) -> None:
        self.refresh()

    def add_files(self, paths: Sequence[Path]) -> None:
        self.picker.add_paths(paths)
        self.refresh()

    def read(self) -> None:
        self.groups.show_groups("", {})
        self.diagnosis.offer(())
        tables = self.picker.read(self.visit)
        names = list(by_name(tables))
        usable = [column.name for table in tables for column in table.columns if not column.aside]
        guess = guesses.diagnosis_column(usable, self.visit)
        self.diagnosis.offer(names, self._column, guess)
        if name := self.diagnosis.value:
            labels = read_diagnosis(Roster(tables), find(name, tables), {})
            self.groups.show_groups(name, labels.counts)

    def check(self) -> None:
        self.participants()
        check_groups(self.labels(self.roster([])).counts)

    def roster(self, others: Sequence[Table]) -> Roster:
        """Of these tables and the participants' own, which must have people in common."""
        tables = self.picker.tables
        roster = Roster([*tables, *others])
        roster.require_shared_ids([table for table, _ in find(self.diagnosis.value, tables)])
        return roster

    def labels(self, roster: Roster) -> Labels:
        participants = self.participants()
        found = find(participants.diagnosis, self.picker.tables)
        return choose_groups(read_diagnosis(roster, found, participants.rename), participants)

    def participants(self) -> Participants:
        files = list(self.picker.files())
        if not self.diagnosis.value:
            raise incomplete("No diagnosis column is chosen.", "Choose it on the right.")
        visits = {i: table.visit for i, table in enumerate(self.picker.tables) if table.visit}
        for i in list(visits)[:1]:  # the others follow it
            files[i] = files[i].changed(visit=visits[i])
        keys = self.groups.keys()
        return Participants(files=tuple(files), diagnosis=self.diagnosis.value, **keys)

    def _choose_column(self, name: str) -> None:
        self._column = name
        self.refresh()
