"""The Data step: what was imported, who is analysed and what was done on the way."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dgapp.core.cohort import Cohort
from dgapp.core.study import Source, Study
from dgapp.reports.cohort_tables import block_table, flow_table, group_table
from dgapp.reports.text_table import TextTable
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import (
    ProblemBanner,
    button,
    column,
    label,
    notice_labels,
    panel,
    row,
    scrolling,
)


def cohort_summary(study: Study, cohort: Cohort) -> QWidget:
    sources: list[tuple[str, Source | None]] = [
        ("Diagnosis", study.participants),
        ("Target", study.target),
        *((block.name, block) for block in study.blocks),
    ]
    files = [(role, str(file)) for role, source in sources if source for file in source.files]
    top = row()
    for table in (flow_table(cohort), group_table(cohort)):
        top.addWidget(titled_table(table), 1)
    top.setSpacing(16)
    notes = notice_labels(cohort.notices)
    layout = column(
        top,
        titled_table(block_table(cohort)),
        *[column(label("What was done to the data", "heading"), *notes)] * bool(notes),
        titled_table(TextTable("Files", ("Used for", "File"), files, text_columns=2)),
        None,
    )
    layout.setSpacing(16)
    return panel(layout)


class DataPage(QWidget):
    edit_requested = Signal()
    next_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.problem = ProblemBanner()
        self.edit_button = button("Edit data…", self.edit_requested.emit)
        self.next_button = button("Next: Model", self.next_requested.emit, "primary")
        self._summary = scrolling()
        self.setLayout(
            column(
                row(label("Data", "title"), None, self.edit_button, self.next_button),
                self.problem,
                self._summary,
                grow=self._summary,
            )
        )

    def show_cohort(self, study: Study, cohort: Cohort | None) -> None:
        self._summary.setWidget(cohort_summary(study, cohort) if cohort else QWidget())
        self.next_button.setEnabled(cohort is not None)
