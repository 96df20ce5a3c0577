"""The part of the window that shows before NumPy and the other large libraries have loaded."""

from PySide6.QtCore import QByteArray, QSize
from PySide6.QtWidgets import QMainWindow, QProgressBar, QSizePolicy, QStackedWidget, QStatusBar

from dgapp.core.monitor import Progress
from dgapp.core.notice import Notice
from dgapp.ui.shared import preferences
from dgapp.ui.shared.feedback import ProblemBanner
from dgapp.ui.shared.waiting import JobRunner, time_left
from dgapp.ui.shared.widgets import button, column, label, panel, row
from dgapp.ui.shell.start_page import StartPage


class StatusStrip(QStatusBar):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self.stage, self.time = label(wrap=False, indent=10), label(role="muted", wrap=False)
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setFixedSize(260, 12)
        self.bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", jobs.cancel)
        self._running = panel(row(self.time, self.bar, self.cancel))
        self.stage.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(self.stage, 1)
        self.addPermanentWidget(self._running)
        self.setFixedHeight(self.cancel.sizeHint().height() + 14)
        self._running.hide()
        jobs.progressed.connect(self.show_progress)
        jobs.busy_changed.connect(self.set_busy)

    def set_busy(self, busy: bool) -> None:
        self._running.setVisible(busy)
        self.show_progress(Progress())

    def show_progress(self, progress: Progress) -> None:
        self.stage.setText(progress.stage)
        self.time.setText(time_left(progress.seconds_left))
        self.bar.setValue(round(1000 * progress.fraction))


class Frame(QMainWindow):
    """Has the start page, the menus' titles, and the places for problems and progress."""

    def __init__(self) -> None:
        super().__init__()
        self.jobs, self.start, self.pages = JobRunner(self), StartPage(), QStackedWidget()
        self.problem, self.status = ProblemBanner(), StatusStrip(self.jobs)
        self.pages.addWidget(self.start)
        self.body = column(self.problem, self.pages, grow=self.pages, spacing=0)
        self.setCentralWidget(panel(self.body))
        self.setStatusBar(self.status)
        titles = ("&File", "&Edit", "&View", "&Study", "&Help")
        self.menu_bar = {title[1:]: self.menuBar().addMenu(title) for title in titles}
        self.resize(QSize(1340, 820).boundedTo(self.screen().availableSize() - QSize(20, 50)))
        self.restoreGeometry(preferences.recall("window", QByteArray()))
        self.setWindowTitle("dgapp")

    def show_start(self) -> None:
        self.pages.setCurrentWidget(self.start)

    def report(self, notice: Notice | None) -> None:
        self.problem.report(notice)

    def announce(self, text: str) -> None:
        self.status.stage.setText(text)
