"""The window, and everything that opens or saves a study."""

from pathlib import Path
from typing import Literal

from PySide6.QtCore import QByteArray, QEvent, QSize, QStandardPaths
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QStackedWidget

from dgapp.core.notice import Notice, counted, listing
from dgapp.core.study import Analysis, Study
from dgapp.examples.catalogue import STUDY_FILE, Example
from dgapp.project.saving import write_files
from dgapp.project.study_file import read_study, study_text
from dgapp.reports.exports import result_files
from dgapp.ui import feedback, preferences
from dgapp.ui.job import JobRunner
from dgapp.ui.menus import Menus
from dgapp.ui.results.figure_box import FigureBox
from dgapp.ui.start_page import StartPage
from dgapp.ui.status_strip import StatusStrip
from dgapp.ui.theme import apply_theme
from dgapp.ui.widgets import ProblemBanner, column, confirm_discard, panel
from dgapp.ui.wizard.wizard import ImportWizard
from dgapp.ui.workspace import RESULTS, Workspace


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.jobs = JobRunner(self)
        self.wizard: ImportWizard | None = None
        self._saved_study: Study | None = None
        self.start, self.workspace = StartPage(), Workspace(self.jobs)
        self.problem, self.status = ProblemBanner(), StatusStrip(self.jobs.cancel)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self._pages.addWidget(self.workspace)
        layout = column(self.problem, self._pages, grow=self._pages)
        layout.setSpacing(0)
        self.setCentralWidget(panel(layout))
        self.setStatusBar(self.status)
        self.status.addPermanentWidget(self.workspace.badge)
        self.workspace.badge.hide()
        self.resize(QSize(1340, 820).boundedTo(self.screen().availableSize() - QSize(20, 50)))

        self.restoreGeometry(preferences.recall("window", QByteArray()))
        self.menus = Menus(self)
        self.start.import_requested.connect(self.import_data)
        self.start.back_requested.connect(lambda: self._pages.setCurrentWidget(self.workspace))
        self.start.open_requested.connect(self.open_study_file)
        self.start.example_opened.connect(self.open_example)
        self.start.example_saved.connect(self.save_example)
        self.workspace.data.edit_requested.connect(self.edit_data)
        self.workspace.results.save_requested.connect(self.save_results)
        self.workspace.changed.connect(self._refresh)
        self.workspace.announced.connect(self.announce)
        self.jobs.progressed.connect(self.status.show_progress)
        self.jobs.busy_changed.connect(lambda: self.status.set_busy(self.jobs.busy))
        self._refresh()

    def show_start(self) -> None:
        self._pages.setCurrentWidget(self.start)

    def show_step(self, step: int) -> None:
        self._pages.setCurrentWidget(self.workspace)
        self.workspace.rail.setCurrentRow(step)

    def run(self) -> None:
        self.show_step(RESULTS)
        self.workspace.run()

    def find_feature(self) -> None:
        self.show_step(RESULTS)
        if view := self.workspace.results.view:
            view.find_feature()

    def with_figure(self, action: Literal["copy", "save"]) -> None:
        """The largest that is on show."""
        if boxes := [box for box in self.findChildren(FigureBox) if box.isVisible()]:
            getattr(max(boxes, key=FigureBox.width), action)()
        else:
            self.announce("No figure is on show.")

    def choose_theme(self, name: str) -> None:
        preferences.remember("theme", name)
        if isinstance(app := QApplication.instance(), QApplication):
            apply_theme(app, name)

    def open_study(self, study: Study, saved: bool = True, edited: bool = False) -> None:
        """An `edited` study is the open one with other data, whose runs are kept."""
        self.report(None)
        self._pages.setCurrentWidget(self.workspace)
        self.workspace.open(study, keep_runs=edited)
        if saved:
            self._saved_study = study

    def import_data(self, method: str) -> None:
        if self._may_discard():
            self._show_wizard(Analysis(method=method), None)

    def edit_data(self) -> None:
        if study := self.workspace.study:
            self._show_wizard(study.analysis, study)

    def _show_wizard(self, analysis: Analysis, earlier: Study | None) -> None:
        if self.wizard:
            self.wizard.deleteLater()
        self.wizard = wizard = ImportWizard(analysis, earlier, self)
        wizard.accepted.connect(lambda: self.open_study(wizard.study(), False, earlier is not None))
        wizard.open()

    def open_study_file(self) -> None:
        start, kinds = feedback.last_folder(), "Study files (*.toml)"
        if name := QFileDialog.getOpenFileName(self, "Open a study", start, kinds)[0]:
            feedback.remember_folder(Path(name))
            with feedback.reporting(self):
                study = read_study(Path(name))
                if self._may_discard():
                    self.open_study(study)

    def open_example(self, example: Example) -> None:
        if not self._may_discard():
            return
        location = QStandardPaths.StandardLocation.AppLocalDataLocation
        folder = Path(QStandardPaths.writableLocation(location), "examples", example.key)
        with feedback.reporting(self):
            write_files(folder, example.files())
            self.open_study(read_study(folder / STUDY_FILE))

    def save_example(self, example: Example) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Where to save the example"):
            with feedback.reporting(self):
                self.announce(f"Saved the example in {example.save(Path(name)).parent}")

    def save_study(self) -> None:
        study, kinds = self.workspace.study, {"Study files": ".toml"}
        if study and (
            file := feedback.ask_where_to_save(self, "Save the study", STUDY_FILE, kinds)
        ):
            with feedback.reporting(self):
                write_files(file.parent, {file.name: study_text(study, file.parent)})
                self._saved_study = study
                self.announce(f"Saved the choice of files and settings in {file}")

    def save_results(self) -> None:
        run, start = self.workspace.runs.current, feedback.last_folder()
        name = QFileDialog.getExistingDirectory(self, "Where to save the results", start)
        if not name or run is None:
            return
        folder, files = Path(name), result_files(run.result)
        if feedback.may_replace(self, [folder / file for file in files]):
            with feedback.reporting(self):
                write_files(folder, files)
                run.saved = True
                self.announce(f"Saved {listing(files)} in {folder}")

    def report(self, notice: Notice | None) -> None:
        self.problem.report(notice)

    def announce(self, text: str) -> None:
        self.status.stage.setText(text)

    def changeEvent(self, event: QEvent) -> None:
        """Files are edited in other programs, so look at them when the user comes back."""
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow():
            self.workspace.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._may_discard())
        if event.isAccepted():
            preferences.remember("window", self.saveGeometry())
            self.jobs.stop()

    def _may_discard(self) -> bool:
        runs = sum(not run.saved for run in self.workspace.runs.runs)
        unsaved = ["your choice of files and settings"] * (
            self.workspace.study != self._saved_study
        )
        unsaved += [f"the results of {counted(runs, 'run')}"] * bool(runs)
        question = f"You have not saved {' or '.join(unsaved)} (see the File menu). Go on anyway?"
        return not unsaved or confirm_discard(self, question)

    def _refresh(self) -> None:
        study = self.workspace.study
        self.setWindowTitle(f"{study.title} – dgapp" if study and study.title else "dgapp")
        self.start.back_button.setVisible(study is not None)
        self.menus.refresh()
