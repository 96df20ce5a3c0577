"""The Data step: what was imported, who is analysed and what was done on the way."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dgapp.core.cohort import Cohort
from dgapp.ui.cohort_view import CohortView
from dgapp.ui.widgets import ProblemBanner, button, column, label, row


class DataPage(QWidget):
    edit_requested = Signal()
    next_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.problem = ProblemBanner()
        self.edit_button = button("Edit data…", self.edit_requested.emit)
        self.next_button = button("Next: Model", self.next_requested.emit, "primary")
        self.view, self.note = CohortView(), label(role="info")
        self.setLayout(
            column(
                row(label("Data", "title"), None, self.edit_button, self.next_button),
                self.problem,
                self.note,
                self.view,
                grow=self.view,
            )
        )

    def show_cohort(self, cohort: Cohort | None) -> None:
        self.view.show_cohort(cohort)
        self.next_button.setEnabled(cohort is not None)
        self.show_note("")

    def show_note(self, text: str) -> None:
        self.note.setText(text)
        self.note.setVisible(bool(text))
