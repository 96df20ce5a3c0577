"""A cohort in tabs: who is in it, what they are like, and what was done to their data."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QTabWidget, QWidget

from dgapp.core.cohort import Cohort
from dgapp.core.notice import counted
from dgapp.reports import cohort_tables, private_tables
from dgapp.reports.text_table import TextTable
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import Later, column, label, notice_labels, panel, row, stacked


class CohortView(QTabWidget):
    def show_cohort(self, cohort: Cohort | None) -> None:
        shown = max(0, self.currentIndex())
        for page in [self.widget(number) for number in range(self.count())]:
            page.deleteLater()
        self.clear()
        if cohort is None:
            return
        self.setProperty("simulated", cohort.simulated)
        gaps = sum(int(np.isnan(block.values).sum()) for block in cohort.blocks)
        outliers, count = private_tables.outlier_table(cohort)
        pages: dict[str, Callable[[], QWidget]] = {
            "People": partial(_people, cohort),
            "Table 1": partial(_participants, cohort),
            "Measures and dates" if cohort.intervals else "Measures": partial(_measures, cohort),
            f"Missing values ({gaps:,})": lambda: _list(cohort_tables.missing_table(cohort)),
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
        *[column(heading, *notice_labels(warnings))] * bool(warnings),
        titled_table(private_tables.matching_table(cohort)),
    )
    if not cohort.left_out:
        return counts
    names = titled_table(private_tables.left_out_table(cohort), whole=False)
    layout = row()
    layout.addWidget(counts, 3)
    layout.addLayout(column(names, margin=12), 2)
    return panel(layout)


def _participants(cohort: Cohort) -> QWidget:
    tables = [cohort_tables.participant_table(cohort)]
    tables += [cohort_tables.genotype_table(cohort.genotyping)] if cohort.genotyping else []
    return stacked(*map(titled_table, tables))


def _measures(cohort: Cohort) -> QWidget:
    tables = [cohort_tables.block_table(cohort)]
    tables += [cohort_tables.interval_table(cohort)] if cohort.intervals else []
    return stacked(*map(titled_table, tables))


def _list(table: TextTable) -> QWidget:
    if not table.rows:
        return stacked(label(table.footnote))
    return panel(column(titled_table(table, whole=False), margin=10))


def _notes(cohort: Cohort) -> QWidget:
    notes = notice_labels(cohort.notices) or [label("The data were used as they are.")]
    return stacked(column(label("What was done to the data", "heading"), *notes))
