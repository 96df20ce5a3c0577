"""Wizard page: the joined data, before it is accepted."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from dgapp import workflow
from dgapp.core.monitor import Monitor
from dgapp.core.study import Study
from dgapp.ui.data_page import cohort_summary
from dgapp.ui.widgets import column, label, row, scrolling
from dgapp.ui.wizard.page import Page


class CheckPage(Page):
    def __init__(self, study: Callable[[], Study], title: str) -> None:
        super().__init__()
        self._study = study
        self.study_title = QLineEdit(title, placeholderText="optional")
        self.study_title.setAccessibleName("Title of the study")
        self._summary = scrolling()
        self.lay_out(
            "Check",
            "The tables are now joined by participant ID. Go back to change anything: your "
            "choices are kept.",
            column(self._summary, row(label("Title of the study:", wrap=False), self.study_title)),
        )

    def initializePage(self) -> None:
        self.validatePage()

    def check(self) -> None:
        self._summary.setWidget(QWidget())
        study = self._study()
        self._summary.setWidget(cohort_summary(study, workflow.load(study, Monitor())))
