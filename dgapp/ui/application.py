"""Start the window."""

import gc
import sys
from types import TracebackType

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

from dgapp.core.study import Study
from dgapp.ui import preferences
from dgapp.ui.job import describe_failure
from dgapp.ui.main_window import MainWindow
from dgapp.ui.theme import apply_theme


def prepare() -> QApplication:
    app = QApplication(["dgapp"])
    app.setApplicationName("dgapp")
    apply_theme(app, preferences.theme())

    # Python collects garbage in whichever thread happens to allocate, and a widget that is
    # destroyed in the worker's thread crashes Qt. So collect here only.
    gc.disable()
    gc.freeze()
    collector = QTimer(app, interval=5_000)
    collector.timeout.connect(gc.collect)
    collector.start()
    return app


def launch(study: Study | None) -> int:
    app = prepare()
    window = MainWindow()

    def report(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        window.report(describe_failure(error))

    sys.excepthook = report
    window.show()
    if study:
        window.open_study(study)
    status = app.exec()
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return status
