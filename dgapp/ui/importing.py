"""The ways into a new project: the wizard, and the examples."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog

from dgapp.core.study import Analysis, Study
from dgapp.examples.catalogue import STUDY_FILE, Example
from dgapp.project.saving import write_files
from dgapp.project.study_file import read_study
from dgapp.ui import feedback
from dgapp.ui.manual import add_help_key
from dgapp.ui.wizard.wizard import ImportWizard

if TYPE_CHECKING:
    from dgapp.ui.main_window import MainWindow


class Importing:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._workspace, self._projects = window, window.workspace, window.projects
        self.wizard: ImportWizard | None = None
        window.start.import_requested.connect(self.import_data)
        window.start.example_opened.connect(self.open_example)
        window.start.example_saved.connect(self.save_example)
        window.workspace.data.edit_requested.connect(self.edit_data)

    def import_data(self, method: str) -> None:
        if self._projects.may_close():
            self._show_wizard(Analysis(method=method), None)

    def edit_data(self) -> None:
        if study := self._workspace.study:
            self._show_wizard(study.analysis, study)

    def _show_wizard(self, analysis: Analysis, earlier: Study | None) -> None:
        if self.wizard:
            self.wizard.deleteLater()
        self.wizard = wizard = ImportWizard(analysis, earlier, self._window)
        wizard.accepted.connect(lambda: self._imported(wizard.study(), earlier is not None))
        add_help_key(wizard, lambda: wizard.manual_page)
        wizard.open()

    def _imported(self, study: Study, edited: bool) -> None:
        if edited:
            self._workspace.open(study, keep_runs=True)
            self._window.show_workspace()
        else:
            self._projects.begin(study, on_file=False)

    def open_example(self, example: Example) -> None:
        if not self._projects.may_close():
            return
        location = QStandardPaths.StandardLocation.AppLocalDataLocation
        folder = Path(QStandardPaths.writableLocation(location), "examples", example.key)
        with feedback.reporting(self._window):
            write_files(folder, example.files())
            self._projects.begin(read_study(folder / STUDY_FILE), on_file=True)

    def save_example(self, example: Example) -> None:
        if name := QFileDialog.getExistingDirectory(self._window, "Where to save the example"):
            with feedback.reporting(self._window):
                self._window.announce(f"Saved the example in {example.save(Path(name)).parent}")
