"""Run work in a thread, and watch it from the window."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from dgapp.core.failure import describe_failure
from dgapp.core.monitor import Cancelled, Monitor

POLL_MS = 80


class JobRunner(QObject):
    """One job at a time. Each ends exactly once: done, failed or cancelled.

    The thread has only the work and its monitor. A timer here reads the monitor and the outcome.
    """

    progressed = Signal(object)
    failed = Signal(object)
    cancelled = Signal()
    busy_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: tuple[ThreadPoolExecutor, Future[Any], Callable[[Any], None]] | None = None
        self._monitor = Monitor()
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, work: Callable[[Monitor], Any], done: Callable[[Any], None]) -> None:
        self.stop()
        self._monitor = Monitor()
        executor = ThreadPoolExecutor(1, "dgapp-job")
        self._job = executor, executor.submit(work, self._monitor), done
        self._timer.start()
        self.busy_changed.emit()

    def cancel(self) -> None:
        self._monitor.cancel()

    def stop(self) -> None:
        """Cancel, and wait until the thread has gone."""
        self.cancel()
        self._finish()

    def _poll(self) -> None:
        self.progressed.emit(self._monitor.progress())
        if self._job and self._job[1].done():
            self._finish()

    def _finish(self) -> None:
        if self._job is None:
            return
        (executor, future, done), self._job = self._job, None
        self._timer.stop()
        executor.shutdown()
        self.busy_changed.emit()
        try:
            self._monitor.check()  # a Cancel that came at the last moment still counts
            outcome = future.result()
        except Cancelled:
            self.cancelled.emit()
        except Exception as error:
            self.failed.emit(describe_failure(error))
        else:
            done(outcome)
