"""Work that other processes can import, and an analysis with every kind of part."""

import os
import time
from dataclasses import replace

import numpy as np
import psutil
from threadpoolctl import threadpool_info

from dgapp.analyses import parse_analysis
from dgapp.core.monitor import Monitor
from dgapp.core.variable import Variable
from dgapp.reports.files.result_files import result_files
from dgapp.workflow import analyse
from tests.support import PATIENCE, make_cohort, two_sided


def everything(method, executor):
    """All the numbers that are exported, as text with every digit."""
    cohort = make_cohort(n=120, features=5, covariates=True, gaps=True)
    cohort = replace(cohort, site=Variable("site", np.arange(120.0) % 2, ("A", "B")))
    if method == "dscca":
        cohort = two_sided(cohort)
    else:
        cohort = replace(cohort, control=Variable("other", np.arange(120.0) % 3))
    keys = {"permutations": 2, "stability": 2, "repeats": 2, "leave_sites_out": True}
    fixed = {"sparsity": 0.2} if method == "dscca" else {}
    analysis = parse_analysis({"method": method, "guidance": 3, **keys, **fixed})
    monitor = Monitor()
    result = analyse(cohort, analysis, monitor, executor=executor)
    assert monitor.progress().fraction == 1
    return result_files(result)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def square(caller, mark, fate, number, monitor):
    """The caller waits until another process has taken an item. The first that does may die."""
    if os.getpid() == caller:
        until(mark.exists)
    elif not mark.exists():
        mark.touch()
        if fate == "killed":
            psutil.Process().kill()
        if fate == "fails":
            raise MemoryError
    monitor.advance(2)
    return number**2, os.getpid()


def dying_once(mark, work, item, monitor):
    square(None, mark, "killed", 0, Monitor())
    return work(item, monitor)


def blas_limits(caller, mark, number, monitor):
    """The BLAS libraries that threadpoolctl finds unlimited, and the limit set for Accelerate."""
    square(caller, mark, None, number, monitor)
    threads = {
        each["filepath"]: each["num_threads"]
        for each in threadpool_info()
        if each["user_api"] == "blas"
    }
    threads = {name: count for name, count in threads.items() if count > 1}
    return threads, os.environ.get("VECLIB_MAXIMUM_THREADS")


def square_apart(caller, mark, fate):
    return square(caller, mark, fate, 3, Monitor())
