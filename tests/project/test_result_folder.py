"""What `dgapp run` and `dgapp apply` do to the folder that they are given."""

import codecs
import errno
import hashlib
import itertools
import os
import shutil
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest

from dgapp import workflow
from dgapp.cli import main
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError
from dgapp.project.project_file import read_project, write_project
from dgapp.project.result_folder import FIGURES, INCOMPLETE, ResultFolder
from tests.support import Files

FIXED = "sparsity = 0.5\nguidance = 3"
FIRST = dict.fromkeys(("summary.json", "weights.csv", "chain.csv", "report.pdf"), "first")
SECOND = dict.fromkeys(("summary.json", "weights.csv", "predictions.csv"), "second")
SETS = {".dgapp-run": FIRST, FIGURES: {"Figure-1.svg": "figure"}}


@pytest.fixture(autouse=True)
def quick_report(monkeypatch):
    reports = {"report.pdf": b"pdf", "report.docx": b"word"}
    monkeypatch.setattr("dgapp.reports.document.headless.report_files", lambda *_, **__: reports)


def write(folder, contents, *record):
    return ResultFolder(folder, contents, (), *record).write(contents, ())


def visible(folder):
    return {file.name: file.read_text() for file in folder.glob("[!.]*")}


def everything(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


def study_reading(folder, name, method="dgmm"):
    """Its second block is in a file of this name."""
    study = Files(folder).write(analysis=FIXED)
    (folder / "fdg.csv").rename(folder / name)
    study.write_text(study.read_text().replace("fdg.csv", name).replace("dgmm", method))
    return str(study)


@pytest.mark.parametrize("name", ["weights.csv", "predictions.csv", "chain.csv", "report.xlsx"])
def test_an_input_is_never_replaced(tmp_path, capfd, monkeypatch, name):
    study, before = study_reading(tmp_path, name), everything(tmp_path)
    monkeypatch.setattr(workflow, "run", Mock(side_effect=AssertionError))
    monkeypatch.chdir(tmp_path)
    assert main(["run", study, "--out", "."]) == 2
    assert f"would replace {name}" in capfd.readouterr().err
    assert everything(tmp_path) == before


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_an_input_is_recognised_behind_a_link(tmp_path):
    study = study_reading(tmp_path, "mine.csv")
    (tmp_path / "weights.csv").symlink_to("mine.csv")
    assert main(["run", study, "--out", str(tmp_path)]) == 2


def test_an_input_that_the_run_does_not_write_stays(tmp_path):
    study = study_reading(tmp_path, "chain.csv", "dscca")
    before = (tmp_path / "chain.csv").read_bytes()
    for _ in range(2):
        assert main(["run", study, "--out", str(tmp_path)]) == 0
    assert (tmp_path / "chain.csv").read_bytes() == before
    assert not list(tmp_path.glob("*earlier*"))


def test_apply_replaces_no_input_of_either_study_and_no_run(tmp_path, capfd):
    (old := tmp_path / "old").mkdir()
    (new := tmp_path / "new").mkdir()
    out, other = tmp_path / "out", study_reading(new, "weights.csv")
    assert main(["run", study_reading(old, "predictions.csv"), "--out", str(out)]) == 0
    command, mine = ["apply", str(out / "study.dgproj"), other, "--out"], everything(new)
    assert (main([*command, str(old)]), main([*command, str(out)])) == (2, 2)
    assert "has the results of `dgapp run`" in capfd.readouterr().err
    assert main([*command, str(new)]) == 0
    assert mine.items() <= everything(new).items()


def test_files_that_someone_saved_or_changed_are_kept(tmp_path, capfd):
    out = tmp_path / "out"
    command = ["run", str(Files(tmp_path).write(analysis=FIXED)), "--out", str(out)]
    assert main(command) == main(command) == 0
    assert not list(out.glob("*earlier*"))
    project = read_project(out / "study.dgproj", Monitor())
    write_project(replace(project, notes="mine"), out / "study.dgproj", Monitor())
    for name in ("report.docx", "weights.csv", "report.html"):
        (out / name).write_text("mine")
    assert main(command) == 0
    assert "weights-earlier-1.csv" in capfd.readouterr().err
    assert read_project(out / "study-earlier-1.dgproj", Monitor()).notes == "mine"
    for name in ("report-earlier-1.docx", "weights-earlier-1.csv", "report.html"):
        assert (out / name).read_text() == "mine"
    assert not (out / "weights.csv").read_bytes().startswith(codecs.BOM_UTF8)
    if sys.platform != "win32":
        for name in ("study.dgproj", "predictions.csv"):
            assert stat.S_IMODE((out / name).stat().st_mode) == 0o600


def test_nothing_of_an_earlier_run_passes_for_this_ones(tmp_path):
    write(tmp_path, FIRST)
    (tmp_path / "report.pdf").write_text("mine")
    write(tmp_path, SECOND)
    assert visible(tmp_path) == SECOND | {"report-earlier-1.pdf": "mine"}


def test_a_folder_of_the_first_release_is_taken_over_with_nothing_lost(tmp_path):
    for name, text in FIRST.items():
        (tmp_path / name).write_text(text)
    (tmp_path / ".dgapp-run").write_text(f"{hashlib.sha256(b'first').hexdigest()}  report.pdf\n")
    write(tmp_path, SECOND)
    kept = ("summary-earlier-1.json", "weights-earlier-1.csv", "chain-earlier-1.csv")
    assert visible(tmp_path) == SECOND | dict.fromkeys(kept, "first")


@pytest.mark.parametrize("out", ["people.csv", "people.csv/out", "new/" + "x" * 300, "taken"])
def test_an_unusable_folder_is_refused_before_the_analysis(tmp_path, monkeypatch, capfd, out):
    study = Files(tmp_path).write()
    (tmp_path / "taken" / "weights.csv").mkdir(parents=True)
    before = everything(tmp_path)
    monkeypatch.setattr(workflow, "run", Mock(side_effect=AssertionError))
    assert main(["run", str(study), "--out", str(tmp_path / out)]) == 2
    assert "Saving failed" in capfd.readouterr().err
    assert everything(tmp_path) == before


def before_each_move(monkeypatch, act):
    for name in ("rename", "replace"):

        def move(self, target, real=getattr(Path, name)):  # noqa: B008
            act(Path(self), Path(target))
            return real(self, target)

        monkeypatch.setattr(Path, name, move)


@pytest.mark.parametrize("name", [*FIRST, "predictions.csv"])
def test_a_refused_rename_leaves_the_earlier_run_whole(tmp_path, monkeypatch, name):
    def refuse(*paths):
        if name in (path.name for path in paths):
            raise PermissionError(errno.EACCES, "The file is in use")

    write(tmp_path, FIRST)
    before_each_move(monkeypatch, refuse)
    with pytest.raises(InputError, match="in use"):
        write(tmp_path, SECOND)
    assert visible(tmp_path) == FIRST
    assert not list(tmp_path.glob("*.part"))


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks open files")
def test_a_file_that_another_program_holds_leaves_the_earlier_run_whole(tmp_path):
    write(tmp_path, FIRST)
    with (tmp_path / "weights.csv").open(), pytest.raises(InputError, match="close the file"):
        write(tmp_path, SECOND)
    assert visible(tmp_path) == FIRST


def test_at_every_moment_the_folder_holds_one_whole_run_or_says_that_it_does_not(
    tmp_path, monkeypatch
):
    """A copy of the folder is what a kill at that moment would leave."""
    write(out := tmp_path / "out", FIRST)
    numbers, ignore = itertools.count(), shutil.ignore_patterns(".dgapp-lock", "*.part")
    with monkeypatch.context() as patch:
        before_each_move(
            patch, lambda *_: shutil.copytree(out, tmp_path / str(next(numbers)), ignore=ignore)
        )
        write(out, SECOND)
    killed = [tmp_path / str(number) for number in range(next(numbers))]
    assert sum(INCOMPLETE in visible(folder) for folder in killed) >= len(FIRST) + len(SECOND)
    for folder in killed:
        files = visible(folder)
        assert files.pop(INCOMPLETE, None) or files in (FIRST, SECOND)
        assert len(set(files.values())) <= 1
        write(folder, FIRST)
        assert visible(folder) == FIRST


def test_two_runs_at_once_take_turns(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        for _ in range(10):
            assert list(pool.map(write, [tmp_path] * 2, [FIRST, SECOND])) == [[], []]
            assert visible(tmp_path) in (FIRST, SECOND)
    assert not [name for name in os.listdir(tmp_path) if name.endswith(".part")]  # noqa: PTH208


def killed_while_writing(folder, contents, record, monkeypatch):
    """Leave the folder with the note, and without these files."""
    with monkeypatch.context() as patch:
        patch.setattr(ResultFolder, "_record", Mock(side_effect=[None, SystemExit]))
        with pytest.raises(SystemExit):
            write(folder, contents, record)
    for name in contents:
        (folder / name).unlink()


def notes(folder):
    return {name: text for name, text in visible(folder).items() if name.startswith("INCOMPLETE")}


@pytest.mark.parametrize("record", SETS)
def test_a_users_own_file_is_not_taken_for_the_note(tmp_path, monkeypatch, record):
    mine = {INCOMPLETE: "Site 3 is missing", "INCOMPLETE-2.txt": ""}
    for name, text in mine.items():
        (tmp_path / name).write_text(text)
    killed_while_writing(tmp_path, SETS[record], record, monkeypatch)
    assert notes(tmp_path)["INCOMPLETE-3.txt"].startswith("dgapp was stopped")
    write(tmp_path, SETS[record], record)
    assert visible(tmp_path) == SETS[record] | mine


@pytest.mark.parametrize(("killed", "other"), list(itertools.permutations(SETS)))
def test_a_note_stays_until_its_own_files_are_whole(tmp_path, monkeypatch, killed, other):
    killed_while_writing(tmp_path, SETS[killed], killed, monkeypatch)
    left = notes(tmp_path)
    write(tmp_path, SETS[other], other)
    assert notes(tmp_path) == left != {}
    killed_while_writing(tmp_path, SETS[other], other, monkeypatch)
    write(tmp_path, SETS[killed], killed)
    assert len(notes(tmp_path)) == 1
    write(tmp_path, SETS[other], other)
    assert visible(tmp_path) == SETS[killed] | SETS[other]
