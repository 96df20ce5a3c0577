"""Figures are widgets, which only the main thread may touch. A job has it draw them for it."""

import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, wait
from itertools import islice
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QTimer

from dgapp.core.monitor import check_cancelled

T = TypeVar("T")
_BETWEEN_CHECKS = 0.05  # seconds


def in_main_thread(work: Callable[[], T]) -> T:
    """Return what `work` returns there. That thread's event loop must be running."""
    future = Future[T]()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    check_cancelled()
    _post(run)
    try:
        while not wait([future], _BETWEEN_CHECKS).done:
            check_cancelled()  # since a main thread that stops a job waits for it
    finally:
        future.cancel()
    return future.result()


def give_way() -> None:
    """Wait until the main thread has done what it is doing."""
    in_main_thread(tuple)


def in_turns(steps: Generator[T, None, None]) -> Iterator[T]:
    """Yield what the steps yield, each of which is taken in the main thread."""
    try:
        while taken := in_main_thread(lambda: [*islice(steps, 1)]):
            yield from taken
    finally:
        _post(steps.close)


def _post(work: Callable[[], None]) -> None:
    if threading.current_thread() is threading.main_thread():
        work()
    elif app := QCoreApplication.instance():
        QTimer.singleShot(0, app, lambda: work())
