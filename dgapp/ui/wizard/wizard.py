"""The import wizard, which puts its pages' choices together as a `Study`."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget, QWizard

from dgapp.core.notice import Place
from dgapp.core.study import Analysis, Study
from dgapp.ui.widgets import confirm_discard
from dgapp.ui.wizard.blocks_page import BlocksPage
from dgapp.ui.wizard.check_page import CheckPage
from dgapp.ui.wizard.covariates_page import CovariatesPage
from dgapp.ui.wizard.participants_page import ParticipantsPage
from dgapp.ui.wizard.source_picker import SourcePicker
from dgapp.ui.wizard.target_page import TargetPage


class ImportWizard(QWizard):
    def __init__(self, analysis: Analysis, earlier: Study | None, parent: QWidget) -> None:
        super().__init__(parent)
        self._analysis, self._earlier = analysis, earlier
        self.setWindowTitle("Edit data" if earlier else "Import data")
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setOptions(QWizard.WizardOption.NoBackButtonOnStartPage)
        self.resize(QSize(1140, 700).boundedTo(self.screen().availableSize() - QSize(40, 80)))
        for which in (QWizard.WizardButton.NextButton, QWizard.WizardButton.FinishButton):
            self.button(which).setProperty("role", "primary")
            self.style().polish(self.button(which))

        self.participants = ParticipantsPage(earlier.participants if earlier else None)
        self.target = None
        if not analysis.canonical:
            self.target = TargetPage(self.participants, earlier.target if earlier else None)
        self.blocks = BlocksPage(self.participants, self.target, earlier)
        self.covariates = CovariatesPage(self.participants, self.target, self.blocks, earlier)
        self.check = CheckPage(self.study, earlier.title if earlier else "")
        every = (self.participants, self.target, self.blocks, self.covariates, self.check)
        pages = [page for page in every if page]
        for number, page in enumerate(pages, start=1):
            page.heading.setText(f"{number} of {len(pages)}: {page.heading.text()}")
            self.addPage(page)
            page.missing_requested.connect(self._count_as_missing)

    def reject(self) -> None:
        if not self._changed() or confirm_discard(self, "Discard your choices in this wizard?"):
            super().reject()

    def _changed(self) -> bool:
        if self._earlier is None:
            return bool(self.participants.picker.rows)
        return len(self.visitedIds()) > 1

    def _count_as_missing(self, place: Place) -> None:
        for picker in self.findChildren(SourcePicker):
            if place.file and place.cell:
                picker.count_as_missing(place.file, place.cell)

    def study(self) -> Study:
        shared = {"covariates": self.covariates.chosen(None)}
        blocks = [
            block.model_copy(update={"covariates": self.covariates.chosen(editor)})
            for block, editor in zip(self.blocks.blocks(), self.blocks.editors, strict=True)
        ]
        return Study(
            title=self.check.study_title.text(),
            participants=self.participants.participants().model_copy(update=shared),
            target=self.target.target() if self.target else self._earlier and self._earlier.target,
            blocks=tuple(blocks),
            analysis=self._analysis,
        )
