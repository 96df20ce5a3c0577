"""Start the window."""

import gc
import itertools
import sys
import threading
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

from dgapp.ui import preferences
from dgapp.ui.job import describe_failure
from dgapp.ui.main_window import MainWindow
from dgapp.ui.theme import apply_theme


def prepare() -> QApplication:
    app = QApplication(["dgapp"])
    app.setApplicationName("dgapp")
    apply_theme(app, preferences.theme())

    # Painting calls back into Python hundreds of times, and each call waits this long for a job.
    sys.setswitchinterval(0.0002)

    # Python collects garbage in whichever thread happens to allocate, and a widget that is
    # destroyed in the worker's thread crashes Qt. So collect here only.
    gc.disable()
    gc.freeze()
    ticks = itertools.count(1)

    def collect() -> None:
        """New objects often, and everything only when no job would have to wait for it."""
        idle = threading.active_count() == 1
        gc.collect(2 if next(ticks) % 20 == 0 and idle else 0)

    collector = QTimer(app, interval=500)
    collector.timeout.connect(collect)
    collector.start()
    return app


def launch(file: Path | None) -> int:
    app = prepare()
    window = MainWindow()

    def report(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        window.report(describe_failure(error))

    sys.excepthook = report
    window.show()
    if file:
        window.projects.open(file)
    status = app.exec()
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return status
