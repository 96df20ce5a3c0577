"""Study files that between them use every key that release 0.1.0 documented.

They all run as they are. With the changelog's upgrade steps, they give the numbers that they gave.
"""

import pytest

from tests.project import released
from tests.project.expectations import FORMAT_1, assert_shows, assert_solved_alike, expected_of

STUDIES = [file.stem for file in sorted((FORMAT_1 / "expected").glob("*.toml.json"))]


def test_every_study_file_is_tested():
    assert {file.name for file in (FORMAT_1 / "first").glob("*.toml")} == set(STUDIES) != set()


@pytest.mark.parametrize("name", STUDIES)
def test_table_prints_what_it_printed(name, tmp_path):
    printed = released.command("table", released.upgraded(FORMAT_1 / "first" / name, tmp_path))
    assert_shows(printed, expected_of(name)["data.csv"], where="data.csv")


@pytest.mark.parametrize("name", STUDIES)
def test_a_run_gives_the_numbers_that_it_gave(name, tmp_path):
    study = released.upgraded(FORMAT_1 / "first" / name, tmp_path)
    assert_solved_alike(released.run_study(study), expected_of(name)["files"])


@pytest.mark.parametrize("name", STUDIES)
def test_it_runs_unchanged_on_the_same_people(name):
    found, expected = released.run_study(FORMAT_1 / "first" / name), expected_of(name)["files"]
    assert found.keys() >= expected.keys()
    for key in ("method", "participants", "groups"):
        assert found["summary.json"][key] == expected["summary.json"][key]


@pytest.mark.usefixtures("qapp")
def test_the_command_line_writes_those_numbers(tmp_path):
    study, out = released.upgraded(FORMAT_1 / "first" / "dgcm.toml", tmp_path), tmp_path / "out"
    released.command("run", study, "--out", out, "--workers", 1)
    assert_solved_alike(released.written(out), expected_of("dgcm.toml")["files"])
