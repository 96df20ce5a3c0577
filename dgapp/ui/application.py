"""Start the window."""

import gc
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import cast

from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from dgapp.core.failure import describe_failure
from dgapp.core.text import printable
from dgapp.ui.shared import preferences
from dgapp.ui.shared.theme import apply_theme
from dgapp.ui.shell.main_window import MainWindow

_QUICKLY_COLLECTED = 1_500_000  # Python's blocks of memory, in about a tenth of a second


class Application(QApplication):
    """Keeps the file that macOS asks it to open until the window is ready for it."""

    def __init__(self) -> None:
        self._wanted: Path | None = None
        self._open: Callable[[Path], None] | None = None
        # macOS asks for every argument to be opened, even the script that Python runs, and Qt
        # drops only those that it was given. It would obey options, and abort on a surrogate.
        paths = (printable(each) for each in sys.argv if not each.startswith("-"))
        super().__init__(["dgapp", *paths])

    def open_files_with(self, open_: Callable[[Path], None], first: Path | None) -> None:
        self._open, self._wanted = open_, first or self._wanted
        QTimer.singleShot(0, self, self._serve)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FileOpen:
            self._wanted = Path(cast(QFileOpenEvent, event).file())
            QTimer.singleShot(0, self, self._serve)
            return True
        return super().event(event)

    def _serve(self) -> None:
        if self._wanted and self._open:
            file, self._wanted = self._wanted, None
            self._open(file)


def prepare() -> Application:
    app = Application()
    app.setApplicationName("dgapp")
    apply_theme(app, preferences.theme())

    # Painting calls back into Python hundreds of times, and each call waits this long for a job.
    sys.setswitchinterval(0.0002)

    # Python collects garbage in whichever thread happens to allocate, and a widget that is
    # destroyed in the worker's thread crashes Qt. So collect here only.
    gc.disable()
    idle_ticks = 0

    def collect() -> None:
        """Collect new objects often, and all objects only when nobody would have to wait."""
        nonlocal idle_ticks  # in a row, since no window is active for a moment after a dialog
        unseen = app.activeWindow() is None or sys.getallocatedblocks() < _QUICKLY_COLLECTED
        idle_ticks = idle_ticks + 1 if unseen and threading.active_count() == 1 else 0
        gc.collect(2 if idle_ticks % 20 == 19 else 0)

    collector = QTimer(app, interval=500)
    collector.timeout.connect(collect)
    collector.start()
    return app


def launch(file: Path | None) -> int:
    app = prepare()
    window = MainWindow()

    def report(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        page = getattr(app.activeModalWidget(), "currentPage", lambda: window)()
        page.problem.report(describe_failure(error))

    def finish_starting() -> None:
        _wait_until_drawn(app, window)
        if window.isVisible():  # it may have been closed already
            window.complete()  # clicks wait in the queue meanwhile
            gc.freeze()
            app.open_files_with(window.projects.open, file)

    sys.excepthook = report
    window.show()
    # Nothing may process events before exec(). On macOS, Qt would then start the native application
    # and stop it at once, just when the system sends it the file that was double-clicked.
    QTimer.singleShot(0, window, finish_starting)
    app.exec()
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return 0


def _wait_until_drawn(app: QApplication, window: MainWindow) -> None:
    deadline = time.monotonic() + 1  # a minimised window never is
    while not window.windowHandle().isExposed() and time.monotonic() < deadline:
        app.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        time.sleep(0.001)
    app.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
