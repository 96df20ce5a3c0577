"""Apply the model on show to a new cohort, from the wizard or from a study file."""

from functools import partial
from typing import TYPE_CHECKING

from dgapp import workflow
from dgapp.core.project import Run
from dgapp.core.study import Study
from dgapp.project.study_file import read_study
from dgapp.ui import feedback
from dgapp.ui.controls import ask_for_file
from dgapp.ui.manual import add_help_key
from dgapp.ui.waiting import wait_for
from dgapp.ui.wizard.wizard import ImportWizard

if TYPE_CHECKING:
    from dgapp.ui.main_window import MainWindow


class Replicating:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._workspace = window, window.workspace
        self.wizard: ImportWizard | None = None
        self._workspace.results.cohort_requested.connect(self._begin)

    def _begin(self, by_wizard: bool) -> None:
        run = self._workspace.runs.current
        if run is None or self._window.jobs.busy:
            return self._window.announce("Wait for the running job to end, or cancel it.")
        if by_wizard:
            if self.wizard:
                self.wizard.deleteLater()
            self.wizard = wizard = ImportWizard(run.result.analysis, None, self._window)
            wizard.setWindowTitle("Import a new cohort")
            # On its last page, so that a cohort which does not fit can be put right there.
            wizard.check.finish = lambda: self._apply(run, wizard.study(), wizard)
            add_help_key(wizard, lambda: "evidence.md#a-new-cohort")
            wizard.open()
        elif file := ask_for_file(self._window, "Choose the new cohort's study file", "*.toml"):
            with feedback.reporting(self._window):
                self._apply(run, read_study(file), self._window)

    def _apply(self, run: Run, study: Study, parent: "ImportWizard | MainWindow") -> None:
        found = wait_for(parent, "Applying the model", partial(workflow.apply, run, study))
        self._workspace.runs.change(run.result, replications=(*run.replications, found))
        self._workspace.results.show_evidence("New cohort")
