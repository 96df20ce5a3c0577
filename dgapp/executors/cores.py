"""Every core of this computer: the calling thread on one, and a worker process on each other.

The calling thread takes its share, so the window has live curves and a short job waits for no
worker to start. It also takes back the item of a worker that fails or is killed. An error is so
raised where it can be told, and a computer that forbids workers is only slower.
"""

import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing import get_context, parent_process
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from dgapp.core.blas import one_blas_thread
from dgapp.core.executor import Executor, Found, Item, free_memory
from dgapp.core.monitor import Monitor
from dgapp.core.system import collect_rarely

WORKER_BYTES = 150_000_000  # of one that has no data yet


@dataclass(eq=False)
class _Job:
    work: bytes
    size: int
    waiting: deque[tuple[int, Any]]
    finished: SimpleQueue[tuple[int, Any, float, dict[str, Any]]] = field(
        default_factory=SimpleQueue
    )


def core_count() -> int:
    from joblib import cpu_count  # slow to import; it knows the limits set on a container or a job

    return cpu_count()


class Cores(Executor):
    """Worker processes start when they are first needed, and end with the `with` block."""

    def __init__(self, workers: int | None = None) -> None:
        self._processes = workers or core_count()
        self._workers: list[tuple[BaseProcess, threading.Thread, SimpleQueue[_Job | None]]] = []
        self.done_by_workers = 0  # how many items the workers have finished
        self._chores: deque[Callable[[], object]] = deque()

    def __exit__(self, *_: object) -> None:
        for process, _thread, jobs in self._workers:
            process.kill()
            jobs.put(None)
        for process, thread, _jobs in self._workers:
            thread.join()
            process.join()

    def start(self, workers: int) -> None:
        """Start up to so many workers, which are ready half a second later."""
        most = min(workers, self._processes - 1, free_memory() // (4 * WORKER_BYTES))
        with suppress(OSError):
            while len(self._workers) < most:
                self._start_worker()

    def meanwhile(self, *preloads: Callable[[], object]) -> None:
        self._chores += preloads

    def reserve(self, size: int) -> None:
        super().reserve(size)
        fitting = int(0.8 * free_memory()) // (size + WORKER_BYTES)
        self._processes = max(1, min(self._processes, fitting))

    def map(
        self, work: Callable[[Item, Monitor], Found], items: Sequence[Item], monitor: Monitor
    ) -> list[Found]:
        wanted = min(self._processes, len(items)) - 1
        if wanted < 1:
            return super().map(work, items, monitor)
        self.start(wanted)
        return self._finish(self._hand_out(work, items, wanted), work, wanted, monitor)

    def begin(self, work: Callable[[], Found]) -> Callable[[], Found]:
        """Only a worker that has started already is worth the wait."""
        if self._processes < 2 or not self._workers:
            return work
        job = self._hand_out(_call, [work], 1)
        return lambda: self._finish(job, _call, 1, Monitor())[0]

    def _hand_out(
        self, work: Callable[[Item, Monitor], Found], items: Sequence[Item], workers: int
    ) -> _Job:
        job = _Job(pickle.dumps(work), len(items), deque(enumerate(items)))
        for *_, jobs in self._workers[:workers]:
            jobs.put(job)
        return job

    def _finish(
        self, job: _Job, work: Callable[[Any, Monitor], Found], workers: int, monitor: Monitor
    ) -> list[Found]:
        found = dict[int, Found]()
        while len(found) < job.size:
            monitor.check()
            # A preload is for when the workers have plenty left, or there is nothing else to do.
            if self._chores and not 0 < len(job.waiting) <= workers:
                with suppress(Exception):  # whoever needs its outcome will meet the error again
                    self._chores.popleft()()
                continue
            if job.finished.empty() and (taken := _take(job)):
                found[taken[0]] = work(taken[1], monitor)
                continue
            with suppress(Empty):
                number, found[number], steps, scores = job.finished.get(timeout=0.05)
                self.done_by_workers += 1
                monitor.scores.update(scores)
                monitor.advance(steps)
        job.work = b""  # which holds the data, and which an idle worker's thread would keep
        return [found[number] for number in range(job.size)]

    def _start_worker(self) -> None:
        context = get_context("spawn")  # a fork of a program with threads can hang
        ours, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
        jobs: SimpleQueue[_Job | None] = SimpleQueue()
        thread = threading.Thread(target=_feed, args=(process, ours, jobs), daemon=True)
        thread.start()
        self._workers.append((process, thread, jobs))


def _call(work: Callable[[], Found], _: Monitor) -> Found:
    return work()


def _take(job: _Job) -> tuple[int, Any] | None:
    try:
        return job.waiting.popleft()
    except IndexError:
        return None


def _feed(process: BaseProcess, pipe: Any, jobs: SimpleQueue[_Job | None]) -> None:
    """Hand one worker an item at a time, once it is ready."""
    with pipe, suppress(EOFError, OSError):
        # On Windows this process holds the worker's end of the pipe until the worker takes it, so
        # the pipe stays open if the worker ends before that.
        if pipe not in wait([pipe, process.sentinel]):
            return
        pipe.recv()
        while job := jobs.get():
            work = job.work  # sent with the first item alone
            while taken := _take(job):
                try:
                    pipe.send_bytes(work)
                    pipe.send(taken[1])
                    found, steps, scores = pipe.recv()
                    job.finished.put((taken[0], found, steps, scores))
                except Exception:
                    return job.waiting.append(taken)
                work = b""


def _serve(pipe: Any) -> None:
    """Run in a worker process: do the items that arrive, and end at any failure."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(psutil.Error):  # the window comes first
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 5)
    collect_rarely()
    import_module("dgapp.evidence.catalogue")  # all that a worker runs, without the readers' pandas
    with one_blas_thread(), suppress(Exception):
        pipe.send("ready")
        while True:
            if new := pipe.recv_bytes():
                work, new = pickle.loads(new), None
            monitor = Monitor()
            pipe.send((work(pipe.recv(), monitor), monitor.done, monitor.scores))


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
