"""The import wizard, and its last page, which puts the choices together as a `Study`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget, QWizard

from dgapp import workflow
from dgapp.core.settings import Analysis
from dgapp.crossval.checks import check_cohort
from dgapp.models.catalogue import MODELS
from dgapp.study import Study
from dgapp.ui.data.page import CohortView
from dgapp.ui.data.wizard.blocks_page import BlocksPage
from dgapp.ui.data.wizard.covariates_page import CovariatesPage
from dgapp.ui.data.wizard.page import Page, edited
from dgapp.ui.data.wizard.participants_page import ParticipantsPage
from dgapp.ui.data.wizard.target_page import TargetPage
from dgapp.ui.shared.controls import line_edit
from dgapp.ui.shared.feedback import confirm_discard
from dgapp.ui.shared.waiting import wait_for
from dgapp.ui.shared.widgets import column, label, row


class CheckPage(Page):
    def __init__(self, study: Callable[[], Study], title: str) -> None:
        super().__init__()
        self._study = study
        self.finish: Callable[[], None] = lambda: None  # what else must succeed, to close
        self.study_title = line_edit("Title of the study", title, "optional")
        self.view = CohortView()
        self.lay_out(
            "Check",
            "The tables are now joined by participant ID. Go back to change anything: your "
            "choices are kept.",
            column(self.view, row(label("Title of the study:", wrap=False), self.study_title)),
        )

    def check(self) -> None:
        self.finish()

    def read(self) -> None:
        self.view.show_cohort(None)
        cohort = wait_for(self, "Joining the tables", partial(workflow.read, self._study()))
        self.view.show_cohort(cohort)  # even if it is unfit, since who was lost may show why
        wait_for(self, "Checking the data", lambda _: check_cohort(cohort))


class ImportWizard(QWizard):
    def __init__(self, analysis: Analysis, earlier: Study | None, parent: QWidget) -> None:
        super().__init__(parent)
        self._analysis, self._earlier = analysis, earlier
        self.setWindowTitle("Edit data" if earlier else "Import data")
        self.setAcceptDrops(True)
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setOptions(QWizard.WizardOption.NoBackButtonOnStartPage)
        self.resize(QSize(1260, 760).boundedTo(self.screen().availableSize() - QSize(40, 80)))
        for which in (QWizard.WizardButton.NextButton, QWizard.WizardButton.FinishButton):
            self.button(which).setProperty("role", "primary")
            self.style().polish(self.button(which))

        self.participants = ParticipantsPage(earlier.participants if earlier else None)
        self.target = None
        if MODELS[analysis.method].needs_target:
            self.target = TargetPage(self.participants, earlier.target if earlier else None)
        self.blocks = BlocksPage(self.participants, self.target, earlier)
        self.covariates = CovariatesPage(self.participants, self.target, self.blocks, earlier)
        self.check = CheckPage(self.study, earlier.title if earlier else "")
        every = (self.participants, self.target, self.blocks, self.covariates, self.check)
        pages = [page for page in every if page]
        for number, page in enumerate(pages, start=1):
            page.heading.setText(f"{number} of {len(pages)}: {page.heading.text()}")
            self.addPage(page)

    @property
    def manual_page(self) -> str:
        return cast(Page, self.currentPage()).manual_page

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        page = self.currentPage()
        if isinstance(page, Page) and page.takes_files and _dropped(event):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the original
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        page, paths = self.currentPage(), _dropped(event)
        if isinstance(page, Page):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            QTimer.singleShot(0, page, lambda: page.add_files(paths))  # let the file manager go

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keep Enter in a field from pressing Next."""
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (enter and isinstance(self.focusWidget(), QLineEdit)):
            super().keyPressEvent(event)

    def reject(self) -> None:
        changed = len(self.visitedIds()) > 1 if self._earlier else self.participants.picker.editors
        if not changed or confirm_discard(self, "Discard your choices in this wizard?"):
            super().reject()

    def study(self) -> Study:
        """Return the study as it is now. What the user has not changed stays as it was stated."""
        covariates = self.covariates
        participants = self.participants.participants().changed(**covariates.keys())
        blocks = [
            block.changed(covariates=covariates.of_block(editor))
            for block, editor in zip(self.blocks.blocks(), self.blocks.editors, strict=True)
        ]
        keys = {"participants": participants, "blocks": blocks, "analysis": self._analysis}
        if self.target:
            keys["target"] = self.target.target()
        return edited(Study, self._earlier, title=self.check.study_title.text(), **keys)


def _dropped(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
