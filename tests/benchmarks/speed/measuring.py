"""Clocks, peak memory, and the way to the peers."""

import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np

from dgapp.core.blas import one_blas_thread

HERE = Path(__file__).parent
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


def seconds(work, times=3):
    """The median."""

    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return median(once() for _ in range(times))


def peak_memory(process):
    """In MB."""
    return int(Path(f"/proc/{process}/status").read_text().split("VmHWM:")[1].split()[0]) // 1000


def _with_peak(function, *arguments):
    with one_blas_thread():
        found = function(*arguments)
    return found, peak_memory("self")


def apart(function, *arguments):
    """What it returns in a process of its own, and that one's peak memory in MB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, *arguments).result()


def output_of(*command):
    done = subprocess.run(command, env=os.environ | ONE_THREAD, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def peers(**arrays):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "problem.npz"), **arrays)
        return output_of("uv", "run", "--quiet", "--script", HERE / "peers.py", file)


def beside(own, others):
    yield f"dgapp {own:.3g} s"
    for name, time_ in others.items():
        yield f"{name} " + (f"{time_:.3g} s, {time_ / own:.3g} times" if time_ else "fell short")
