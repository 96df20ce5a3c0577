"""On a Dask cluster of two processes, on the loopback interface."""

import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from dgapp.cli import main
from dgapp.core.executor import IN_TURN
from dgapp.core.monitor import Monitor
from dgapp.executors import cluster
from dgapp.executors.cluster import Cluster
from tests.executors.work import dying_once, everything
from tests.support import PATIENCE, UNDER_WINE, Files, refused

pytestmark = pytest.mark.skipif(
    UNDER_WINE, reason="Dask waits for the coarse ticks of Windows' clock, which Wine's lacks"
)

START = """
import sys
import dask
from distributed import LocalCluster
dask.config.set({"distributed.comm.timeouts.connect": sys.argv[2]})
dask.config.set({"distributed.scheduler.worker-ttl": None})
with LocalCluster(
    host="127.0.0.1", n_workers=2, threads_per_worker=1, memory_limit="2GB", dashboard_address=None,
    local_directory=sys.argv[1],
) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def no_thread_is_left():
    """Dask keeps idle threads of its own."""


@pytest.fixture(autouse=True)
def patient_client(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", PATIENCE)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    command = [sys.executable, "-c", START, tmp_path_factory.mktemp("dask"), f"{PATIENCE}s"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as process:
        yield process.stdout.readline().strip()


@pytest.mark.parametrize("method", ["dgmm", "dscca"])
def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(method, address, tmp_path):
    class Unlucky(Cluster):
        def map(self, work, items, monitor):
            return super().map(partial(dying_once, tmp_path / "killed", work), items, monitor)

    with Unlucky(address) as executor:
        found = everything(method, executor)
    assert (tmp_path / "killed").exists()
    assert found == everything(method, IN_TURN)


def test_the_command_writes_the_same_numbers_on_a_cluster(address, tmp_path, monkeypatch):
    monkeypatch.setattr("dgapp.reports.document.headless.report_files", lambda *_, **__: {})
    study = str(Files(tmp_path).write(analysis="guidance = 3"))
    for name, options in (("here", ["--workers", "1"]), ("there", ["--scheduler", address])):
        assert main(["run", study, "--out", str(tmp_path / name), *options]) == 0
    for file in ("weights.csv", "predictions.csv", "summary.json"):
        assert (tmp_path / "here" / file).read_text() == (tmp_path / "there" / file).read_text()


def test_workers_of_another_version_or_too_little_memory_are_refused(address, monkeypatch):
    with Cluster(address) as executor:
        with refused("too-little-memory", "3.0 GB", "2.0 GB"):
            executor.reserve(3_000_000_000)
        monkeypatch.setattr(cluster, "__version__", "0.0")
        with refused("cluster-failed", "and not 0.0"):
            executor.map(max, [1], Monitor())


def test_a_missing_scheduler_and_a_missing_dask_are_named(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with refused("no-scheduler"):
            Cluster(address)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with refused("no-dask", "cluster"):
        Cluster(address)
