"""Wizard page: the joined data, before it is accepted."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit

from dgapp.analysis.checks import check_cohort
from dgapp.core.study import Study
from dgapp.readers.cohort import read_cohort
from dgapp.ui.cohort_view import CohortView
from dgapp.ui.waiting import wait_for
from dgapp.ui.widgets import column, label, row
from dgapp.ui.wizard.page import Page


class CheckPage(Page):
    def __init__(self, study: Callable[[], Study], title: str) -> None:
        super().__init__()
        self._study = study
        self.finish: Callable[[], None] = lambda: None  # what else must succeed, to close
        self.study_title = QLineEdit(title, placeholderText="optional")
        self.study_title.setAccessibleName("Title of the study")
        self.view = CohortView()
        self.lay_out(
            "Check",
            "The tables are now joined by participant ID. Go back to change anything: your "
            "choices are kept.",
            column(self.view, row(label("Title of the study:", wrap=False), self.study_title)),
        )

    def initializePage(self) -> None:
        self.refresh()

    def check(self) -> None:
        self.finish()

    def read(self) -> None:
        self.view.show_cohort(None)
        cohort = wait_for(self, "Joining the tables", partial(read_cohort, self._study()))
        self.view.show_cohort(cohort)  # even if it is unfit, since who was lost may show why
        wait_for(self, "Checking the data", lambda _: check_cohort(cohort))
