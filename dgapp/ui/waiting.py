"""Wait for work in another thread, with progress and Cancel."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar, QWidget

from dgapp.core.monitor import Monitor
from dgapp.ui.job import POLL_MS
from dgapp.ui.status_strip import time_left
from dgapp.ui.widgets import button, column, label, row

T = TypeVar("T")

PATIENCE = 0.5  # seconds before a dialog is worth showing


def wait_for(parent: QWidget, stage: str, work: Callable[[Monitor], T]) -> T:
    """`work` must touch no widget. The window stays drawn, but takes no input until it ends."""
    monitor = Monitor()
    monitor.stage(stage)
    with ThreadPoolExecutor(1, "dgapp-reading") as executor:
        future = executor.submit(work, monitor)
        deadline = time.monotonic() + PATIENCE
        while not wait([future], timeout=0.04).done and time.monotonic() < deadline:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        if not future.done():
            dialog = WaitingDialog(parent, monitor, future)
            dialog.exec()
            dialog.deleteLater()
    monitor.check()
    return future.result()


class WaitingDialog(QDialog):
    def __init__(self, parent: QWidget, monitor: Monitor, future: Future[Any]) -> None:
        super().__init__(parent)
        self._monitor, self._future = monitor, future
        self.setWindowTitle("dgapp")
        self.setMinimumWidth(440)
        self.stage, self._time = label(), label(role="muted", wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", self.reject)
        self.setLayout(column(self.stage, self._bar, row(self._time, None, self.cancel), margin=16))
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def reject(self) -> None:
        """It closes when the work has stopped."""
        self._monitor.cancel()
        self.cancel.setEnabled(False)

    def _poll(self) -> None:
        progress = self._monitor.progress()
        self.stage.setText(progress.stage)
        self._time.setText(time_left(progress.seconds_left))
        self._bar.setMaximum(1000 if 0 < progress.fraction < 1 else 0)
        self._bar.setValue(round(1000 * progress.fraction))
        if self._future.done():
            self._timer.stop()
            self.accept()
