"""A cohort in tabs: who is in it, what they are like, and what was done to their data."""

import numpy as np
from PySide6.QtWidgets import QTabWidget, QWidget

from dgapp.core.cohort import Cohort
from dgapp.core.notice import counted
from dgapp.reports import cohort_tables, private_tables
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import column, label, notice_labels, panel, row, stacked


class CohortView(QTabWidget):
    def show_cohort(self, cohort: Cohort | None) -> None:
        shown = max(0, self.currentIndex())
        for page in [self.widget(number) for number in range(self.count())]:
            page.deleteLater()
        self.clear()
        if cohort is None:
            return
        self.setProperty("simulated", cohort.simulated)
        self.addTab(_people(cohort), "People")
        tables = [cohort_tables.participant_table(cohort)]
        tables += [cohort_tables.genotype_table(cohort.genotyping)] if cohort.genotyping else []
        self.addTab(stacked(*map(titled_table, tables)), "Table 1")
        tables = [cohort_tables.block_table(cohort)]
        tables += [cohort_tables.interval_table(cohort)] if cohort.intervals else []
        self.addTab(
            stacked(*map(titled_table, tables)),
            "Measures and dates" if cohort.intervals else "Measures",
        )

        gaps = sum(int(np.isnan(block.values).sum()) for block in cohort.blocks)
        outliers = private_tables.outlier_table(cohort)
        for table, count in ((cohort_tables.missing_table(cohort), gaps), outliers):
            page = titled_table(table, whole=False) if table.rows else label(table.footnote)
            layout = column(page, *[None] * (not table.rows), margin=12)
            self.addTab(panel(layout), f"{table.title} ({count:,})")
        notes = notice_labels(cohort.notices) or [label("The data were used as they are.")]
        heading = label("What was done to the data", "heading")
        self.addTab(stacked(column(heading, *notes)), f"Notes ({len(cohort.notices):,})")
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
