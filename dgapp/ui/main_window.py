"""The window: the start page, or the open project."""

from pathlib import Path
from typing import Literal

from PySide6.QtCore import QByteArray, QEvent, QSize, QStandardPaths
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QStackedWidget

from dgapp.core.notice import Notice
from dgapp.core.study import Analysis, Study
from dgapp.examples.catalogue import STUDY_FILE, Example
from dgapp.project.saving import write_files
from dgapp.project.study_file import read_study
from dgapp.ui import exporting, feedback, preferences
from dgapp.ui.job import JobRunner
from dgapp.ui.menus import Menus
from dgapp.ui.projects import Projects
from dgapp.ui.recovery_offer import RecoveryOffer
from dgapp.ui.results.figure_box import FigureBox
from dgapp.ui.start_page import StartPage
from dgapp.ui.status_strip import StatusStrip
from dgapp.ui.theme import apply_theme
from dgapp.ui.widgets import ProblemBanner, column, panel
from dgapp.ui.wizard.wizard import ImportWizard
from dgapp.ui.workspace import RESULTS, Workspace


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.jobs = JobRunner(self)
        self.wizard: ImportWizard | None = None
        self.start, self.workspace = StartPage(), Workspace(self.jobs)
        self.problem, self.status = ProblemBanner(), StatusStrip(self.jobs.cancel)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self._pages.addWidget(self.workspace)
        self.projects = Projects(self)
        self.offer = RecoveryOffer(self.projects.recover)
        layout = column(self.offer, self.problem, self._pages, grow=self._pages)
        layout.setSpacing(0)
        self.setCentralWidget(panel(layout))
        self.setStatusBar(self.status)
        self.status.addPermanentWidget(self.workspace.badge)
        self.workspace.badge.hide()
        self.resize(QSize(1340, 820).boundedTo(self.screen().availableSize() - QSize(20, 50)))

        self.restoreGeometry(preferences.recall("window", QByteArray()))
        self.menus = Menus(self)
        self.start.import_requested.connect(self.import_data)
        self.start.back_requested.connect(self.show_workspace)
        self.start.open_requested.connect(self.projects.ask_and_open)
        self.start.project_opened.connect(self.projects.open)
        self.start.example_opened.connect(self.open_example)
        self.start.example_saved.connect(self.save_example)
        self.workspace.data.edit_requested.connect(self.edit_data)
        self.workspace.rail.itemClicked.connect(lambda: self.report(None))
        self.projects.changed.connect(self._show_recent)
        self.projects.changed.connect(self._refresh)
        self.workspace.changed.connect(self._refresh)
        self.workspace.announced.connect(self.announce)
        self.jobs.progressed.connect(self.status.show_progress)
        self.jobs.busy_changed.connect(lambda: self.status.set_busy(self.jobs.busy))
        self._show_recent()
        self._refresh()

    def show_start(self) -> None:
        self._pages.setCurrentWidget(self.start)

    def show_workspace(self) -> None:
        self._pages.setCurrentWidget(self.workspace)

    def show_step(self, step: int) -> None:
        self.show_workspace()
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

    def import_data(self, method: str) -> None:
        if self.projects.may_close():
            self._show_wizard(Analysis(method=method), None)

    def edit_data(self) -> None:
        if study := self.workspace.study:
            self._show_wizard(study.analysis, study)

    def _show_wizard(self, analysis: Analysis, earlier: Study | None) -> None:
        if self.wizard:
            self.wizard.deleteLater()
        self.wizard = wizard = ImportWizard(analysis, earlier, self)
        wizard.accepted.connect(lambda: self._imported(wizard.study(), earlier is not None))
        wizard.open()

    def _imported(self, study: Study, edited: bool) -> None:
        if edited:
            self.workspace.open(study, keep_runs=True)
            self.show_workspace()
        else:
            self.projects.begin(study, on_file=False)

    def open_example(self, example: Example) -> None:
        if not self.projects.may_close():
            return
        location = QStandardPaths.StandardLocation.AppLocalDataLocation
        folder = Path(QStandardPaths.writableLocation(location), "examples", example.key)
        with feedback.reporting(self):
            write_files(folder, example.files())
            self.projects.begin(read_study(folder / STUDY_FILE), on_file=True)

    def save_example(self, example: Example) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Where to save the example"):
            with feedback.reporting(self):
                self.announce(f"Saved the example in {example.save(Path(name)).parent}")

    def export_study(self) -> None:
        """Of the run that is on show, or else as it stands."""
        run, study = self.workspace.runs.current, self.workspace.study
        if run and self.workspace.rail.currentRow() >= RESULTS:
            exporting.export_study(self, run.study, f"“{run.name}”")
        elif study:
            exporting.export_study(self, study, "the present settings")

    def report(self, notice: Notice | None) -> None:
        self.problem.report(notice)

    def announce(self, text: str) -> None:
        self.status.stage.setText(text)

    def changeEvent(self, event: QEvent) -> None:
        """Files are edited in other programs, so look at them when the user comes back."""
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow():
            self.workspace.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.projects.may_close())
        if event.isAccepted():
            preferences.remember("window", self.saveGeometry())
            self.jobs.stop()
            self.workspace.blockSignals(True)  # so that no new copy is begun
            self.projects.recovery.clear()
            self.offer.release()

    def _show_recent(self) -> None:
        self.start.show_recent(preferences.recent_projects())
        self.menus.show_recent(preferences.recent_projects())

    def _refresh(self) -> None:
        study, file = self.workspace.study, self.projects.file
        name = file.stem if file else study and (study.title or "Untitled")
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – dgapp" if name else "dgapp")
        self.setWindowModified(self.projects.unsaved() is not None)
        self.start.back_button.setVisible(study is not None)
        self.menus.refresh()
