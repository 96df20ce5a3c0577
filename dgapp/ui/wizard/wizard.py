"""The import wizard, which puts its pages' choices together as a `Study`."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget, QWizard

from dgapp.core.notice import Place
from dgapp.core.study import Analysis, Study
from dgapp.ui.widgets import confirm_discard
from dgapp.ui.wizard.blocks_page import BlocksPage
from dgapp.ui.wizard.check_page import CheckPage
from dgapp.ui.wizard.covariates_page import CATEGORIES, TABLE_1, CovariatesPage
from dgapp.ui.wizard.file_editor import FileEditor
from dgapp.ui.wizard.page import Page
from dgapp.ui.wizard.participants_page import ParticipantsPage
from dgapp.ui.wizard.target_page import TargetPage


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

    @property
    def manual_page(self) -> str:
        own = {
            self.participants: "preparing.md",
            self.target: "genotypes.md",
            self.blocks: "preparing.md#measures",
        }
        return own.get(self.currentPage(), "window.md#import")  # type: ignore[call-overload]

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
        """Enter in a field means that field, and not Next."""
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (enter and isinstance(self.focusWidget(), QLineEdit)):
            super().keyPressEvent(event)

    def reject(self) -> None:
        if not self._changed() or confirm_discard(self, "Discard your choices in this wizard?"):
            super().reject()

    def _changed(self) -> bool:
        if self._earlier is None:
            return bool(self.participants.picker.editors)
        return len(self.visitedIds()) > 1

    def _count_as_missing(self, place: Place) -> None:
        for editor in self.findChildren(FileEditor):
            if place.cell and place.file in (editor.file.path, editor.file.samples):
                editor.count_as_missing(place.cell)

    def study(self) -> Study:
        participants = self.participants.participants().changed(
            covariates=self.covariates.chosen(None),
            categorical=self.covariates.chosen(CATEGORIES),
            describe=self.covariates.chosen(TABLE_1),
            site=self.covariates.site.value,
            family=self.covariates.family.value,
        )
        blocks = [
            block.changed(covariates=self.covariates.chosen(editor))
            for block, editor in zip(self.blocks.blocks(), self.blocks.editors, strict=True)
        ]
        return Study(
            title=self.check.study_title.text(),
            participants=participants,
            target=self.target.target() if self.target else self._earlier and self._earlier.target,
            blocks=tuple(blocks),
            analysis=self._analysis,
        )


def _dropped(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
