import multiprocessing
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from dgapp.cli import main
from dgapp.core.blas import one_blas_thread
from dgapp.core.executor import IN_TURN
from dgapp.core.monitor import Monitor
from dgapp.executors.cores import Cores
from tests.executors.work import blas_limits, everything, square, square_apart, until
from tests.support import PATIENCE, Files


def squares(cores, mark, fate=None):
    monitor = Monitor()
    found = cores.map(partial(square, os.getpid(), mark, fate), range(9), monitor)
    assert [value for value, _ in found] == [k**2 for k in range(9)]
    assert monitor.done == 18
    return {process for _, process in found} - {os.getpid()}


@pytest.mark.parametrize(("method", "workers"), [("dgmm", 3), ("dscca", 2)])
def test_results_do_not_depend_on_the_number_of_workers(method, workers, tmp_path):
    with Cores(workers) as cores:
        assert squares(cores, tmp_path / "mark")
        before, found = cores.done_by_workers, everything(method, cores)
        assert cores.done_by_workers > before
    assert found == everything(method, IN_TURN)
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("fate", ["killed", "fails"])
def test_a_lost_workers_item_is_done_by_the_caller(fate, tmp_path):
    with Cores(2) as cores:
        assert not squares(cores, tmp_path / "mark", fate)
        assert not squares(cores, tmp_path / "mark")


@pytest.mark.parametrize("fate", [None, "killed"])
def test_work_that_was_begun_is_finished_by_a_worker_or_else_the_caller(fate, tmp_path):
    with Cores(2) as cores:
        assert squares(cores, tmp_path / "ready")
        finish = cores.begin(partial(square_apart, os.getpid(), tmp_path / "mark", fate))
        until((tmp_path / "mark").exists)
        value, process = finish()
    assert (value, process == os.getpid()) == (9, bool(fate))


def test_a_computer_that_forbids_workers_still_finishes(tmp_path, monkeypatch):
    def forbidden(_):
        raise PermissionError

    monkeypatch.setattr(multiprocessing.get_context("spawn").Process, "start", forbidden)
    (tmp_path / "mark").touch()
    with Cores(2) as cores:
        assert not squares(cores, tmp_path / "mark")


def test_no_worker_starts_without_memory_for_it(tmp_path, monkeypatch):
    monkeypatch.setattr("dgapp.executors.cores.free_memory", lambda: 400_000_000)
    (tmp_path / "mark").touch()
    with Cores(8) as cores:
        cores.reserve(100_000_000)
        squares(cores, tmp_path / "mark")
        assert not multiprocessing.active_children()


def test_an_analysis_that_cannot_fit_is_refused(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr("dgapp.core.executor.free_memory", lambda: 1000)
    assert main(["run", str(Files(tmp_path).write()), "--out", str(tmp_path / "out")]) == 2
    assert "GB of memory" in capfd.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_run_that_ends_before_its_worker_has_started_ends(tmp_path):
    """Only on Windows could it hang. It has a process of its own, so that a hang can be ended."""
    script = f"""
from pathlib import Path
from dgapp.executors.cores import Cores
from tests.executors.test_cores import squares
for _ in range(3):
    with Cores(2) as cores:
        squares(cores, Path({str(tmp_path)!r}))
"""
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", script], cwd=root, timeout=PATIENCE, check=True)


def test_the_caller_and_its_workers_have_one_blas_thread(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    with Cores(2) as cores, one_blas_thread():
        found = cores.map(partial(blas_limits, os.getpid(), tmp_path / "mark"), [1, 2], Monitor())
        assert cores.done_by_workers
    assert found == [({}, "1")] * 2
