"""A project that moves with its data finds them, under whatever name their folder was chosen."""

import ctypes
import os
import sys
import zipfile
from pathlib import Path

import pytest

from dgapp import workflow
from dgapp.core.monitor import Monitor
from dgapp.project.project import Project
from dgapp.project.project_file import read_project, write_project
from dgapp.project.study_file import read_study, study_text
from dgapp.readers.source_files import all_present, source_paths
from tests.support import UNDER_WINE, Files

NAMES = ("people.csv", "vbm.csv", "fdg.csv")


@pytest.fixture
def share(tmp_path):
    (tmp_path / "share" / "study" / "data").mkdir(parents=True)
    return tmp_path / "share"


@pytest.fixture
def mapped(share, tmp_path):
    """A second name for the share: a drive letter on Windows, and a link elsewhere."""
    if sys.platform != "win32":
        (tmp_path / "mapped").symlink_to(share)
        yield tmp_path / "mapped"
        return
    # Tests that run side by side need letters of their own.
    drive = "RSTUVWXY"[int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 8] + ":"
    if Path(drive + "/").exists():
        pytest.skip(f"{drive} is in use")
    define, remove = ctypes.windll.kernel32.DefineDosDeviceW, 2  # as the command subst does
    assert define(0, drive, str(share))
    yield Path(drive + "/")
    define(remove, drive, None)


def as_chosen_in(folder, study):
    """The wizard keeps a path as the file dialog gave it."""

    def renamed(source):
        files = tuple(file.changed(path=folder / file.path.name) for file in source.files)
        return source.changed(files=files)

    blocks = tuple(map(renamed, study.blocks))
    people, target = renamed(study.participants), renamed(study.target)
    return study.changed(participants=people, target=target, blocks=blocks)


def test_files_chosen_on_a_mapped_drive_move_with_the_project(share, mapped, tmp_path):
    if UNDER_WINE:
        pytest.skip("unlike Windows, Wine does not resolve a drive letter to its folder")
    study = read_study(Files(share / "study" / "data").write())
    study = as_chosen_in(mapped / "study" / "data", study)
    for folder in (mapped / "study", share / "study"):
        assert '"data/people.csv"' in study_text(study, folder)
    write_project(Project(study), mapped / "study" / "a.dgproj", Monitor())
    moved = (share / "study").rename(tmp_path / "moved")
    again = read_project(moved / "a.dgproj", Monitor()).study
    assert source_paths(again) == {moved / "data" / name for name in NAMES}


@pytest.fixture
def with_full_paths(share):
    """A project that names its files as they were on a drive that has gone."""
    study = read_study(Files(share / "study" / "data").write())
    saved, file = share / "study" / "saved.dgproj", share / "study" / "projects" / "a.dgproj"
    write_project(Project(study, workflow.load(study, Monitor())), saved, Monitor())
    file.parent.mkdir()
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"data/', b'"Q:/study/data/'))
    return file


def test_files_with_full_paths_are_found_by_their_contents(with_full_paths, share):
    project = read_project(with_full_paths, Monitor())
    expected = {share / "study" / "data" / name for name in NAMES}
    assert source_paths(project.study) == {t.file for t in project.cohort.tables} == expected


def test_other_files_of_the_same_names_are_not_taken_for_them(with_full_paths, share):
    Files(share / "study" / "data", n=60).write()
    study = read_project(with_full_paths, Monitor()).study
    assert not all_present(study)
    assert not source_paths(study) & set(share.rglob("*.csv"))
