import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgapp import workflow
from dgapp.core.monitor import Monitor
from dgapp.core.network import Network
from dgapp.core.notice import InputError
from dgapp.core.project import Project, Run
from dgapp.project import project_file
from dgapp.project.project_file import read_project, write_project
from dgapp.project.saving import write_files
from dgapp.project.study_file import read_study
from dgapp.reports.exports import result_files
from tests.support import Files, refused

FORMAT_1 = Path(__file__).parent / "format_1"


def make_project(folder, method="dgmm", analysis="sparsity = 0.2\ncompare = true"):
    file = Files(folder, gaps=True).write(
        participants='covariates = ["AGE", "SEX"]', analysis=analysis
    )
    file.write_text(file.read_text().replace("dgmm", method))
    study = read_study(file)
    result = workflow.run(study, Monitor())
    run = Run("Première <b>", study, result, Network((("A", "B", 0.5),), (("A", "α"),)))
    return Project(study, result.cohort, (run,), "Notes\nε4", ("figures",))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    project = make_project(folder, analysis="sparsity = 0.2\nguidance = 3")
    write_project(project, folder / "a.dgproj", Monitor())
    return project, folder / "a.dgproj"


def assert_same(first, second):
    if isinstance(first, np.ndarray):
        np.testing.assert_array_equal(first, second, strict=True)
    elif is_dataclass(first) or isinstance(first, tuple):
        assert type(first) is type(second)
        if is_dataclass(first):
            first, second = ([getattr(e, f.name) for f in fields(e)] for e in (first, second))
        for pair in zip(first, second, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_equal(first, second)


@pytest.mark.parametrize("method", ["dgmm", "dscca"])
def test_everything_comes_back_as_it_was_saved(tmp_path, method):
    project = make_project(tmp_path, method)
    write_project(project, tmp_path / "a.dgproj", Monitor())
    again = read_project(tmp_path / "a.dgproj", Monitor())
    assert_same(project, again)
    assert result_files(again.runs[0].result) == result_files(project.runs[0].result)
    assert again.cohort.fingerprint == project.cohort.fingerprint


def test_the_stored_model_gives_the_held_out_predictions(saved):
    result = read_project(saved[1], Monitor()).runs[0].result
    cohort, model, test = result.cohort, result.chosen.fold_models[1], result.folds == 1
    parts = zip(cohort.blocks, result.preprocessors[1], model.weights, model.slopes, strict=True)
    each = [p.apply(b.values, cohort.design(b)) @ w * slope for b, p, w, slope in parts]
    predicted = model.intercept + np.mean(each, axis=0)
    np.testing.assert_allclose(predicted[test], result.chosen.overall.held_out[test])


def test_it_is_strict_json_and_plain_arrays_with_no_absolute_path(saved):
    with zipfile.ZipFile(saved[1]) as archive:
        assert json.loads(archive.read("manifest.json"))["format"] == 2
        text = archive.read("project.json").decode()
        json.loads(text, parse_constant=pytest.fail)
        assert saved[1].parent.name not in text
        for name in set(archive.namelist()) - {"manifest.json", "project.json"}:
            assert np.load(io.BytesIO(archive.read(name)), allow_pickle=False).dtype.kind in "fi"


def test_runs_on_the_same_data_share_it(saved, tmp_path):
    project = replace(saved[0], runs=saved[0].runs * 3)
    write_project(project, tmp_path / "b.dgproj", Monitor())
    with zipfile.ZipFile(saved[1]) as one, zipfile.ZipFile(tmp_path / "b.dgproj") as three:
        assert one.namelist() == three.namelist()


@pytest.mark.parametrize("method", ["dgmm", "dscca"])
def test_a_format_1_project_opens_whole(method):
    """Never remake these files: they stand for what users have stored."""
    project = read_project(FORMAT_1 / f"{method}.dgproj", Monitor())
    (run,) = project.runs
    assert (project.notes, project.omitted, run.name) == ("Notes\nε4", ("figures",), "Première <b>")
    assert run.network.asked_as == (("A", "α"),)
    assert project.study.blocks[0].files[0].path == FORMAT_1.resolve() / "vbm.csv"
    for name, text in result_files(run.result).items():
        if name.endswith(".csv"):
            expected = pd.read_csv(FORMAT_1 / f"{method}-{name}")
            pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(text))[list(expected)], expected)


def rewritten(file, target, change):
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def test_foreign_files_are_refused_by_name(tmp_path):
    pd.DataFrame({"a": [1]}).to_excel(tmp_path / "book.xlsx")
    (tmp_path / "text.dgproj").write_text("id,DX\n1,CN\n")
    with zipfile.ZipFile(tmp_path / "other.dgproj", "w") as archive:
        archive.writestr("manifest.json", '{"format": 1}')
    for name in ("book.xlsx", "text.dgproj", "other.dgproj"):
        with refused("not-a-project", name):
            read_project(tmp_path / name, Monitor())


def test_a_newer_format_is_refused_by_name(saved, tmp_path):
    newer = rewritten(
        saved[1], tmp_path / "new.dgproj", lambda _, b: b.replace(b'"format": 2', b'"format": 99')
    )
    with refused("newer-project", "new.dgproj", "format 99", "Update"):
        read_project(newer, Monitor())


def test_an_oversized_project_is_neither_unpacked_nor_saved(saved, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "big.dgproj", "w") as archive:
        archive.writestr("arrays/a.npy", b"")
        archive.filelist[0].file_size = 9 * 10**9
    with refused("project-too-large", "big.dgproj", "8 GB"):
        read_project(tmp_path / "big.dgproj", Monitor())
    monkeypatch.setattr(project_file, "MAX_BYTES", 1000)
    with refused("project-too-large", "Remove some runs"):
        write_project(saved[0], tmp_path / "b.dgproj", Monitor())
    assert not (tmp_path / "b.dgproj").exists()


def test_a_pickle_is_never_loaded(saved, tmp_path):
    class Runs:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.save(pickled := io.BytesIO(), np.array([Runs()]), allow_pickle=True)
    file = rewritten(
        saved[1], tmp_path / "b.dgproj", lambda n, b: pickled.getvalue() if "npy" in n else b
    )
    with refused("damaged-project", "b.dgproj"):
        read_project(file, Monitor())
    assert not (tmp_path / "ran").exists()


@given(place=st.floats(0, 1, exclude_max=True), cut=st.booleans())
def test_damage_is_refused_or_harmless(saved, place, cut):
    project, file = saved
    content = bytearray(file.read_bytes())
    at, damaged = int(place * len(content)), file.with_name("damaged.dgproj")
    content[at] ^= 0x55
    damaged.write_bytes(file.read_bytes()[:at] if cut else content)
    if cut:
        with pytest.raises(InputError, match=r"(cut short|not a dgapp project).*damaged\.dgproj"):
            read_project(damaged, Monitor())
        return
    try:
        found = read_project(damaged, Monitor())
    except InputError:
        return
    assert_same(project, found)


def test_killing_a_save_leaves_the_earlier_file(saved, tmp_path):
    file = tmp_path / "a.dgproj"
    file.write_bytes(before := saved[1].read_bytes())
    script = f"""
import dataclasses, os, pathlib, time
from dgapp.project.project_file import *
os.fsync = lambda _: (print(flush=True), time.sleep(60))
file = pathlib.Path({str(file)!r})
write_project(dataclasses.replace(read_project(file, Monitor()), notes="new"), file, Monitor())
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.kill()
    assert file.read_bytes() == before
    write_project(saved[0], file, Monitor())
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.skipif(sys.platform == "win32", reason="permissions and links are POSIX's")
def test_saving_keeps_a_files_permissions_and_links(tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link").symlink_to("real")
    write_files(tmp_path, {"link": "new"})
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
