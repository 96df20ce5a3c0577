"""Study files that between them use every key that release 0.1.0 documented."""

import pytest

from tests.project import released
from tests.project.expectations import FORMAT_1, assert_shows, assert_solved_alike, expected_of

STUDIES = [file.stem for file in sorted((FORMAT_1 / "expected").glob("*.toml.json"))]


def test_every_study_file_is_tested():
    assert {file.name for file in (FORMAT_1 / "first").glob("*.toml")} == set(STUDIES) != set()


@pytest.mark.parametrize("name", STUDIES)
def test_table_prints_what_it_printed(name):
    printed = released.command("table", FORMAT_1 / "first" / name)
    assert_shows(printed, expected_of(name)["data.csv"], where="data.csv")


@pytest.mark.parametrize("name", STUDIES)
def test_a_run_gives_the_numbers_that_it_gave(name):
    assert_solved_alike(released.run_study(FORMAT_1 / "first" / name), expected_of(name)["files"])


@pytest.mark.usefixtures("qapp")
def test_the_command_line_writes_those_numbers(tmp_path):
    released.command("run", FORMAT_1 / "first" / "dgcm.toml", "--out", tmp_path, "--workers", 1)
    assert_solved_alike(released.written(tmp_path), expected_of("dgcm.toml")["files"])
