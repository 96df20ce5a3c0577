"""The Data step: what was imported, who is analysed and what was done on the way."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QTabWidget, QWidget

from dgapp.core.cohort import Cohort
from dgapp.core.notice import counted
from dgapp.parts.tables import TextTable
from dgapp.reports.tables import cohort_tables, private_tables
from dgapp.ui.shared.feedback import ProblemBanner, notice_labels
from dgapp.ui.shared.table_view import titled_table
from dgapp.ui.shared.widgets import Later, button, column, label, panel, row, split, stacked


class CohortView(QTabWidget):
    def show_cohort(self, cohort: Cohort | None) -> None:
        shown = max(0, self.currentIndex())
        for page in [self.widget(number) for number in range(self.count())]:
            page.deleteLater()
        self.clear()
        if cohort is None:
            return
        self.setProperty("simulated", cohort.simulated)
        missing = sum(int(np.isnan(block.values).sum()) for block in cohort.blocks)
        outliers, count = private_tables.outlier_table(cohort)
        pages: dict[str, Callable[[], QWidget]] = {
            "People": partial(_people, cohort),
            "Table 1": partial(_participants, cohort),
            "Measures and dates" if cohort.intervals else "Measures": partial(_measures, cohort),
            f"Missing values ({missing:,})": lambda: _list(cohort_tables.missing_table(cohort)),
            f"Outliers ({count:,})": partial(_list, outliers),
            f"Notes ({len(cohort.notices):,})": partial(_notes, cohort),
        }
        for title, make in pages.items():
            self.addTab(Later(make), title)
        self.setCurrentIndex(shown)


def _people(cohort: Cohort) -> QWidget:
    warnings = [notice for notice in cohort.notices if notice.severity != "info"]
    heading = label(f"{counted(len(warnings), 'warning')} to read", "heading")
    counts = stacked(
        titled_table(cohort_tables.flow_table(cohort)),
        *([column(heading, *notice_labels(warnings))] if warnings else []),
        titled_table(private_tables.matching_table(cohort)),
    )
    if not cohort.left_out:
        return counts
    names = titled_table(private_tables.left_out_table(cohort), whole=False)
    layout = split(counts, column(names, margin=12), (3, 2))
    layout.setSpacing(8)
    return panel(layout)


def _participants(cohort: Cohort) -> QWidget:
    genotypes = [cohort_tables.genotype_table(cohort.genotyping)] if cohort.genotyping else []
    return stacked(*map(titled_table, [cohort_tables.participant_table(cohort), *genotypes]))


def _measures(cohort: Cohort) -> QWidget:
    intervals = [cohort_tables.interval_table(cohort)] if cohort.intervals else []
    return stacked(*map(titled_table, [cohort_tables.block_table(cohort), *intervals]))


def _list(table: TextTable) -> QWidget:
    if not table.rows:
        return stacked(label(table.footnote))
    return panel(column(titled_table(table, whole=False), margin=10))


def _notes(cohort: Cohort) -> QWidget:
    notes = notice_labels(cohort.notices) or [label("The data were used as they are.")]
    return stacked(column(label("What was done to the data", "heading"), *notes))


class DataPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.problem, self.note, self.view = ProblemBanner(), label(role="info"), CohortView()
        self.edit_button = button("Edit data…")
        self.next_button = button("Next: Model", role="primary")
        header = row(label("Data", "title"), None, self.edit_button, self.next_button)
        self.setLayout(column(header, self.problem, self.note, self.view, grow=self.view))

    def show_cohort(self, cohort: Cohort | None, note: str) -> None:
        self.view.show_cohort(cohort)
        self.next_button.setEnabled(cohort is not None)
        self.note.show_text(note)
