"""Run a compiled reader in a process of its own, under a cap on its memory.

The readers of workbooks and SPSS files believe the sizes that a file states. A bad file can make
them take gigabytes or end the whole process, and Python can catch neither.
"""

import multiprocessing
import os
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any, TypeVar

import psutil

from dgapp.core.monitor import Monitor

T = TypeVar("T")

BASE_MEMORY = 600_000_000  # bytes, for a file of any size
_SECONDS_BETWEEN_CHECKS = 0.02


def confined(read: Callable[[], T], extra_memory: int, monitor: Monitor) -> T | None:
    """Return what `read` returns, or None if it fails, crashes or takes too much memory."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_answer, args=(read, sender), daemon=True)
    with receiver:
        with sender:
            process.start()
        try:
            # A process that dies at once on Windows never closes its end of the pipe.
            while not wait([receiver, process.sentinel], _SECONDS_BETWEEN_CHECKS):
                monitor.check()
                with suppress(psutil.Error):
                    if psutil.Process(process.pid).memory_info().rss > BASE_MEMORY + extra_memory:
                        return None
            return receiver.recv() if receiver.poll() else None
        except (EOFError, OSError):
            return None
        finally:
            process.kill()
            process.join()


def _answer(read: Callable[[], object], sender: Any) -> None:
    # The libraries' last words may quote the data, and the user gets a message of ours.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sender.send(read())
