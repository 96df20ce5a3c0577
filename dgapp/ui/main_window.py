"""The window: its menus, and everything that opens or saves files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QSize, QStandardPaths, Qt
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QMessageBox, QStackedWidget

from dgapp.core.notice import InputError, Notice, listing
from dgapp.core.result import Result
from dgapp.core.study import Analysis, Study
from dgapp.examples.catalogue import STUDY_FILE, Example
from dgapp.project.saving import write_files
from dgapp.project.study_file import read_study, study_text
from dgapp.reports.exports import result_files
from dgapp.ui.about import AboutDialog
from dgapp.ui.job import JobRunner
from dgapp.ui.start_page import StartPage
from dgapp.ui.status_strip import StatusStrip
from dgapp.ui.widgets import ProblemBanner, column, confirm_discard, panel
from dgapp.ui.wizard.wizard import ImportWizard
from dgapp.ui.workspace import Workspace

Key = QKeySequence.StandardKey
_STUDY_FILES = "Study files (*.toml)"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.jobs = JobRunner(self)
        self.wizard: ImportWizard | None = None
        self._saved_study: Study | None = None
        self._saved_result: Result | None = None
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

        self._add_menus()
        self.start.import_requested.connect(self.import_data)
        self.start.open_requested.connect(self.open_study_file)
        self.start.example_opened.connect(self.open_example)
        self.start.example_saved.connect(self.save_example)
        self.workspace.data.edit_requested.connect(self.edit_data)
        self.workspace.results.save_requested.connect(self.save_results)
        self.workspace.changed.connect(self._refresh)
        self.workspace.announced.connect(self.status.stage.setText)
        self.jobs.progressed.connect(self.status.show_progress)
        self.jobs.busy_changed.connect(lambda: self.status.set_busy(self.jobs.busy))
        self._refresh()

    def _add_menus(self) -> None:
        def add(menu: QMenu, text: str, action: Callable[[], object], key: Key | str) -> QAction:
            item = menu.addAction(text)
            item.setShortcut(QKeySequence(key))
            item.triggered.connect(lambda: action())
            return item

        file = self.menuBar().addMenu("&File")
        add(file, "&New study, or an example…", lambda: self._pages.setCurrentIndex(0), Key.New)
        add(file, "&Open study…", self.open_study_file, Key.Open)
        self._save_study = add(file, "&Save study…", self.save_study, Key.Save)
        self._save_results = add(file, "Save &results…", self.save_results, "Ctrl+E")
        file.addSeparator()
        add(file, "&Quit", self.close, Key.Quit)
        go = self.menuBar().addMenu("&Study")
        self._back = add(
            go, "&Back to this study", lambda: self._pages.setCurrentIndex(1), "Ctrl+1"
        )
        self._run = add(go, "&Run the analysis", self.workspace.run, "Ctrl+R")
        self._run.triggered.connect(self._back.trigger)
        add(self.menuBar().addMenu("&Help"), "&About dgapp", self._about, "")

    def open_study(self, study: Study, saved: bool = True, edited: bool = False) -> None:
        """An `edited` study is the open one with other data, whose last result is kept."""
        self.report(None)
        self._pages.setCurrentWidget(self.workspace)
        self.workspace.open(study, keep_result=edited)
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
        if name := QFileDialog.getOpenFileName(self, "Open a study", "", _STUDY_FILES)[0]:
            with self._reporting():
                study = read_study(Path(name))
                if self._may_discard():
                    self.open_study(study)

    def open_example(self, example: Example) -> None:
        if not self._may_discard():
            return
        location = QStandardPaths.StandardLocation.AppLocalDataLocation
        folder = Path(QStandardPaths.writableLocation(location), "examples", example.key)
        with self._reporting():
            write_files(folder, example.files())
            self.open_study(read_study(folder / STUDY_FILE))

    def save_example(self, example: Example) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Where to save the example"):
            with self._reporting():
                self.status.stage.setText(f"Saved the example in {example.save(Path(name)).parent}")

    def save_study(self) -> None:
        name = QFileDialog.getSaveFileName(self, "Save the study", STUDY_FILE, _STUDY_FILES)[0]
        if name and self.workspace.study:
            file = Path(name if name.lower().endswith(".toml") else f"{name}.toml")
            if file != Path(name) and not self._may_replace([file]):
                return
            with self._reporting():
                write_files(file.parent, {file.name: study_text(self.workspace.study, file.parent)})
                self._saved_study = self.workspace.study
                self.status.stage.setText(f"Saved the choice of files and settings in {file}")

    def save_results(self) -> None:
        name = QFileDialog.getExistingDirectory(self, "Where to save the results")
        if not name or self.workspace.result is None:
            return
        folder, files = Path(name), result_files(self.workspace.result)
        if not self._may_replace([folder / file for file in files]):
            return
        with self._reporting():
            write_files(folder, files)
            self._saved_result = self.workspace.result
            self.status.stage.setText(f"Saved {listing(files)} in {folder}")

    def report(self, notice: Notice | None) -> None:
        self.problem.report(notice)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._may_discard())
        if event.isAccepted():
            self.jobs.stop()

    def _may_discard(self) -> bool:
        study, result = self.workspace.study, self.workspace.result
        unsaved = ["your choice of files and settings"] * (study != self._saved_study)
        unsaved += ["the result"] * (result is not None and result is not self._saved_result)
        question = f"You have not saved {' or '.join(unsaved)} (see the File menu). Go on anyway?"
        return not unsaved or confirm_discard(self, question)

    def _may_replace(self, files: list[Path]) -> bool:
        existing = [file.name for file in files if file.exists()]
        question = f"This folder already has {listing(existing)}. Replace?"
        yes = QMessageBox.StandardButton.Yes
        return not existing or QMessageBox.question(self, "dgapp", question) == yes

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        self.report(None)
        try:
            yield
        except InputError as error:
            self.report(error.notice)

    def _about(self) -> None:
        dialog = AboutDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _refresh(self) -> None:
        study = self.workspace.study
        self.setWindowTitle(f"{study.title} – dgapp" if study and study.title else "dgapp")
        self._save_study.setEnabled(study is not None)
        self._back.setEnabled(study is not None)
        self._save_results.setEnabled(self.workspace.result is not None)
        self._run.setEnabled(self.workspace.can_run)
