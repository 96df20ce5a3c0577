"""The window: the start page, or the open project."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QStackedWidget

from dgapp.core.notice import Notice
from dgapp.ui import preferences
from dgapp.ui.job import JobRunner
from dgapp.ui.start_page import StartPage
from dgapp.ui.status_strip import StatusStrip
from dgapp.ui.widgets import ProblemBanner, column, panel


class MainWindow(QMainWindow):
    """It is made in two steps, so that the start page can show before NumPy and the rest load."""

    def __init__(self) -> None:
        super().__init__()
        self._complete = False
        self.jobs, self.start = JobRunner(self), StartPage()
        self.problem, self.status = ProblemBanner(), StatusStrip(self.jobs.cancel)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self._layout = column(self.problem, self._pages, grow=self._pages)
        self._layout.setSpacing(0)
        self.setCentralWidget(panel(self._layout))
        self.setStatusBar(self.status)
        titles = ("&File", "&Edit", "&View", "&Study", "&Help")
        self.menu_bar = {title[1:]: self.menuBar().addMenu(title) for title in titles}
        self.resize(QSize(1340, 820).boundedTo(self.screen().availableSize() - QSize(20, 50)))
        self.restoreGeometry(preferences.recall("window", QByteArray()))
        self.setWindowTitle("dgapp")
        self.start.back_button.hide()
        self.start.show_recent(preferences.recent_projects())

    def complete(self) -> "MainWindow":
        from dgapp.ui.importing import Importing
        from dgapp.ui.menus import Menus
        from dgapp.ui.projects import Projects
        from dgapp.ui.recovery_offer import RecoveryOffer
        from dgapp.ui.replicating import Replicating
        from dgapp.ui.workspace import Workspace

        self.workspace: Workspace = Workspace(self.jobs)
        self.projects: Projects = Projects(self)
        self.importing: Importing = Importing(self)
        self.replicating = Replicating(self)
        self.offer, self.menus = RecoveryOffer(self.projects.recover), Menus(self)
        self._pages.addWidget(self.workspace)
        self._layout.insertWidget(0, self.offer)
        self.status.addPermanentWidget(self.workspace.badge)
        self.workspace.badge.hide()
        self.start.back_requested.connect(self.show_workspace)
        self.start.open_requested.connect(self.projects.ask_and_open)
        self.start.project_opened.connect(self.projects.open)
        self.workspace.rail.itemClicked.connect(lambda: self.report(None))
        self.projects.changed.connect(self._show_recent)
        self.projects.changed.connect(self._refresh)
        self.workspace.changed.connect(self._refresh)
        self.workspace.announced.connect(self.announce)
        self.jobs.progressed.connect(self.status.show_progress)
        self.jobs.busy_changed.connect(lambda: self.status.set_busy(self.jobs.busy))
        self._complete = True
        self._show_recent()
        self._refresh()
        return self

    @property
    def manual_page(self) -> str:
        """The one about what is on show."""
        return "tutorial.md" if self.start.isVisible() else self.workspace.manual_page

    def show_start(self) -> None:
        self._pages.setCurrentWidget(self.start)

    def show_workspace(self) -> None:
        self._pages.setCurrentWidget(self.workspace)

    def show_step(self, step: int) -> None:
        self.show_workspace()
        self.workspace.rail.setCurrentRow(step)

    def run(self) -> None:
        self.show_workspace()
        self.workspace.run()

    def report(self, notice: Notice | None) -> None:
        self.problem.report(notice)

    def announce(self, text: str) -> None:
        self.status.stage.setText(text)

    def input_files(self) -> set[Path]:
        """Return the data files of the open project, which no export may replace."""
        return self.workspace.input_files

    def changeEvent(self, event: QEvent) -> None:
        """Files are edited in other programs, so look at them when the user comes back."""
        if (
            event.type() is QEvent.Type.ActivationChange
            and self._complete
            and self.isActiveWindow()
        ):
            self.workspace.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._complete:
            return
        event.ignore()  # so that an unexpected error leaves the window open
        event.setAccepted(self.projects.may_close())
        if event.isAccepted():
            preferences.remember("window", self.saveGeometry())
            self.jobs.stop()
            self.workspace.blockSignals(True)  # so that no new copy is begun
            self.projects.recovery.clear()
            self.offer.release()
            for dialog in self.findChildren(QDialog):  # such as the manual
                dialog.close()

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
