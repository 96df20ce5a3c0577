"""A Dask cluster, for the command line. It is the only part of dgapp that uses a network."""

import pickle
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from dgapp import __version__
from dgapp.core.blas import one_blas_thread
from dgapp.core.executor import Executor, Found, Item, refuse_over
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError

SECONDS_TO_CONNECT, SECONDS_FOR_A_WORKER = 20, 600
_REMEDY = "Check the cluster, or leave out --scheduler to run on this computer."


class Cluster(Executor):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            cause = "This copy of dgapp has no Dask, which --scheduler needs."
            remedy = "Install dgapp from its source, with the extra “cluster”."
            raise InputError("no-dask", cause, remedy) from None
        try:
            self._client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            cause = "No Dask scheduler answers at that address."
            raise InputError("no-scheduler", cause, _REMEDY, details=str(error)) from None

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def reserve(self, size: int) -> None:
        try:
            self._client.wait_for_workers(1, SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError("no-workers", "The cluster has no workers.", _REMEDY) from None
        for worker in self._client.scheduler_info(n_workers=-1)["workers"].values():
            if worker["memory_limit"]:
                share = worker["memory_limit"] // worker["nthreads"]
                refuse_over(size, share, "what a thread of the cluster's workers has")

    def map(
        self, work: Callable[[Item, Monitor], Found], items: Sequence[Item], monitor: Monitor
    ) -> list[Found]:
        # As a task the data stay with the scheduler. Scattered, they would die with their worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            sent = self._client.submit(bytes, pickle.dumps(work), pure=False)
        parts = [self._client.submit(_run, sent, item, __version__, pure=False) for item in items]
        found = []
        for part in parts:
            try:
                outcome, steps = part.result()
            except Exception as error:
                cause = "The cluster could not finish the analysis."
                details = f"{type(error).__name__}: {error}"
                raise InputError("cluster-failed", cause, _REMEDY, details=details) from None
            found.append(outcome)
            monitor.advance(steps)
        return found


def _run(work: bytes, item: Any, version: str) -> tuple[Any, float]:
    if version != __version__:
        raise RuntimeError(f"a worker has dgapp {__version__}, and not {version}")
    function, monitor = pickle.loads(work), Monitor()
    with one_blas_thread():
        return function(item, monitor), monitor.done
