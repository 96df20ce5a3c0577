"""Wizard page: the gene, or another number to predict."""

import numpy as np

from dgapp.analysis.checks import check_target
from dgapp.core.notice import counted
from dgapp.core.study import Target
from dgapp.readers.roster import Roster, by_name, find
from dgapp.readers.target import holds_apoe_genotypes, read_target
from dgapp.ui.widgets import column, label, row
from dgapp.ui.wizard import guesses
from dgapp.ui.wizard.page import Page, column_choice, incomplete, offer
from dgapp.ui.wizard.participants_page import ParticipantsPage
from dgapp.ui.wizard.source_picker import SourcePicker


class TargetPage(Page):
    def __init__(self, participants: ParticipantsPage, earlier: Target | None) -> None:
        super().__init__()
        self._participants = participants
        self._column = earlier.column if earlier else None
        self._own_table = earlier is not None
        self.picker = SourcePicker("Use another table…", replacing=True)
        self.column = column_choice("Target column")
        self.summary = label(role="info")
        body = row()
        body.setSpacing(20)
        body.addWidget(self.picker, 2)
        body.addLayout(
            column(label("Target column", "heading"), self.column, self.summary, None), 1
        )
        self.lay_out(
            "Gene or other target",
            "Choose the target that the measures are to predict: APOE (as a count of ε4 alleles, "
            "or written like E3E4 or 3/4), another variant's allele count, or any column of "
            "numbers.",
            body,
        )
        self.picker.changed.connect(self._table_changed)
        self.column.textActivated.connect(self._choose_column)
        if earlier:
            self.picker.show_source(earlier)

    def initializePage(self) -> None:
        """Follow the participants' table until the user chooses something else here."""
        if not self._own_table:
            self.picker.show_source(self._participants.picker.source())
            self._own_table = False

    def check(self) -> None:
        self._describe()
        self.target()
        self._participants.require_shared_ids(self.picker.tables())

    def target(self) -> Target:
        keys = self.picker.source_keys()
        if not self.column.currentText():
            raise incomplete(
                "No target column is chosen.",
                "Choose it on the right. If it is in another file, press “Use another table…”.",
            )
        return Target(**keys, column=self.column.currentText())

    def _table_changed(self) -> None:
        self._own_table = True
        self._read()

    def _choose_column(self, name: str) -> None:
        self._column = name
        self._read()

    def _read(self) -> None:
        with self.reporting():
            self._describe()

    def _describe(self) -> None:
        self.summary.hide()
        self.column.clear()
        tables = self.picker.tables() if self.picker.rows else []
        guess = guesses.target_column([c for table in tables for c in table.columns])
        offer(self.column, list(by_name(tables)), self._column, guess)
        if not self.column.currentText():
            return
        found = find(self.column.currentText(), tables)
        values = Roster(tables).gather(found, read_target)
        levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if holds_apoe_genotypes(found[0][1]):
            lines = ["APOE genotypes, read as the number of ε4 alleles."]
        else:
            lines = ["Numbers, used as they are."]
        if len(levels) > 6:
            lines.append(f"From {levels[0]:g} to {levels[-1]:g}, in {counts.sum():,} people")
        else:
            pairs = zip(levels, counts, strict=True)
            lines += [f"{level:g}: {counted(n, 'person', 'people')}" for level, n in pairs]
        lines.append(f"Missing: {np.isnan(values).sum():,}")
        self.summary.setText("\n".join(lines))
        self.summary.show()
        check_target(self.column.currentText(), values[~np.isnan(values)])
