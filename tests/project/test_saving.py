import errno
import os
import stat
import subprocess
import sys
from unittest.mock import Mock

import pytest

from dgapp.core.monitor import Cancelled, Monitor
from dgapp.project import permissions
from dgapp.project.saving import write_file
from tests.support import refused

posix = pytest.mark.skipif(sys.platform == "win32", reason="modes and links are POSIX's")
windows = pytest.mark.skipif(sys.platform != "win32", reason="access lists are Windows'")


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def mode(file):
    return stat.S_IMODE(file.stat().st_mode)


@pytest.fixture
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def test_a_full_disk_leaves_the_earlier_file_alone(tmp_path, monkeypatch):
    write_file(tmp_path / "a", "old")
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
    with refused("cannot-write", "No space left", "Make room"):
        write_file(tmp_path / "a", "new")
    assert contents(tmp_path) == {"a": "old"}


def test_cancel_counts_until_the_file_is_replaced_and_not_after(tmp_path, monkeypatch):
    write_file(tmp_path / "a", "old")
    early, late = Monitor(), Monitor()
    monkeypatch.setattr(os, "fsync", lambda _: early.cancel())
    with pytest.raises(Cancelled):
        write_file(tmp_path / "a", "new", monitor=early)
    assert contents(tmp_path) == {"a": "old"}
    write_file(tmp_path / "a", "new", monitor=late)
    late.cancel()
    late.check()
    assert contents(tmp_path) == {"a": "new"}


@pytest.mark.parametrize("unnamed_files", [True, False])
def test_a_kill_leaves_the_earlier_file_and_no_copy_for_others(tmp_path, unnamed_files):
    if unnamed_files and sys.platform != "linux":
        pytest.skip("only Linux has files without a name")
    write_file(tmp_path / "a", "old")
    script = f"""
import os, pathlib, sys, time
from dgapp.project.saving import write_file
if not {unnamed_files}:
    os.O_TMPFILE = os.O_DIRECTORY if sys.platform == "linux" else 0  # as on a network drive
os.fsync = lambda _: (print(flush=True), time.sleep(600))
write_file(pathlib.Path(sys.argv[1], "b"), "secret", private=True)
"""
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE) as run:
        assert run.stdout.readline()
        write_file(tmp_path / "a", "old")  # the draft of a living process is left alone
        run.kill()
    left = [file for file in tmp_path.iterdir() if file.name != "a"]
    assert len(left) == (0 if unnamed_files else 1)
    assert sys.platform == "win32" or all(mode(file) == 0o600 for file in left)
    write_file(tmp_path / "c", "other")
    assert contents(tmp_path) == {"a": "old", "c": "other"}


def test_an_earlier_file_can_be_kept_under_a_free_name(tmp_path):
    for text in ("first", "second", "third"):
        write_file(tmp_path / "map.nii.gz", text, keep_earlier=text != "first")
    assert contents(tmp_path) == {
        "map-earlier-1.nii.gz": "first",
        "map-earlier-2.nii.gz": "second",
        "map.nii.gz": "third",
    }


@posix
def test_private_files_are_the_owners_unless_the_folder_is_a_groups(tmp_path, usual_umask):
    (shared := tmp_path / "shared").mkdir()
    shared.chmod(0o2775)
    for folder, expected in ((tmp_path, 0o600), (shared, 0o640)):
        write_file(folder / "people", "x", private=True)
        write_file(folder / "report", "x")
        assert (mode(folder / "people"), mode(folder / "report")) == (expected, 0o644)


@posix
def test_saving_keeps_a_files_permissions_and_links(tmp_path):
    (tmp_path / "real").touch()
    (tmp_path / "real").chmod(0o660)
    (tmp_path / "link").symlink_to("real")
    write_file(tmp_path / "link", "new", private=True)
    assert ((tmp_path / "real").read_text(), mode(tmp_path / "real")) == ("new", 0o660)


@pytest.mark.parametrize(
    ("inherited", "expected"),
    [
        # In the user's own folders, and in a group's, nothing changes.
        ("AI(A;ID;FA;;;SY)(A;ID;FA;;;S-1-5-21-1-2-3-1001)", None),
        ("AI(A;ID;FA;;;BA)(A;ID;0x1301bf;;;S-1-5-21-1-2-3-2513)", None),
        # Under C:\ every user may read and change a file.
        (
            "AI(A;ID;FA;;;BA)(A;ID;FA;;;SY)(A;ID;0x1200a9;;;BU)(A;ID;0x1301bf;;;AU)",
            "P(A;;FA;;;BA)(A;;FA;;;SY)(A;;FA;;;S-1-5-21-1-2-3-1001)",
        ),
        (
            "(D;ID;FA;;;BG)(A;ID;FR;;;S-1-5-21-1-2-3-513)(A;ID;FA;;;S-1-5-21-1-2-3-1200)",
            "P(D;;FA;;;BG)(A;;FA;;;S-1-5-21-1-2-3-1200)(A;;FA;;;S-1-5-21-1-2-3-1001)",
        ),
        ("NO_ACCESS_CONTROL", "P(A;;FA;;;S-1-5-21-1-2-3-1001)"),
    ],
)
def test_a_windows_access_list_loses_only_what_lets_any_user_in(inherited, expected):
    found = permissions.without_any_user(f"O:S-1-5-21-1-2-3-1001D:{inherited}")
    assert found == f"D:{expected or inherited}"


@windows
def test_on_windows_a_private_file_is_closed_to_everyone_and_stays_so(tmp_path):
    subprocess.run(["icacls", tmp_path, "/grant", "*S-1-1-0:(OI)(CI)R"], check=False)
    write_file(tmp_path / "report", "x")
    write_file(tmp_path / "people", "x", private=True)
    private = permissions.security_descriptor(tmp_path / "people")
    assert ";WD)" in permissions.security_descriptor(tmp_path / "report")
    assert ";WD)" not in private
    write_file(tmp_path / "people", "y")
    assert permissions.security_descriptor(tmp_path / "people") == private
