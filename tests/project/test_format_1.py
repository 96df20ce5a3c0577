"""Projects that release 0.1.0 wrote. Never remake them: they stand for what users have stored."""

import io
import shutil
import zipfile

import pytest
from pypdf import PdfReader

from tests.project import released
from tests.project.expectations import FORMAT_1, assert_shows, assert_solved_alike, expected_of
from tests.ui.conftest import user  # noqa: F401

WITH_RUNS = [
    "regression",
    "canonical",
    "regressions",
    "tuned",
    "published",
    "images",
    "windows-1252",
]
WITH_FILES = [*WITH_RUNS, "no-runs"]
PROJECTS = [*WITH_FILES, "no-cohort", "dgmm", "dscca"]

# Figures need the application to outlive them, and pytest-qt's does.
pytestmark = pytest.mark.usefixtures("qapp")


def project(name):
    return FORMAT_1 / f"{name}.dgproj"


def expected(name):
    return expected_of(f"{name}.dgproj")


def test_every_project_is_tested_and_is_still_in_format_1():
    assert sorted(FORMAT_1.glob("*.dgproj")) == sorted(map(project, PROJECTS))
    for name in PROJECTS:
        with zipfile.ZipFile(project(name)) as archive:
            assert b'"format": 1, "dgapp_version": "0.1.0"' in archive.read("manifest.json")


@pytest.mark.parametrize("name", PROJECTS)
def test_it_shows_what_it_showed_without_its_data_files_and_after_saving(name, tmp_path):
    moved, saved = tmp_path / "moved.dgproj", tmp_path / "saved.dgproj"
    shutil.copy(project(name), moved)
    shown = released.shown(moved)
    assert_shows(shown, expected(name)["shown"])
    released.save_again(moved, saved)
    assert released.shown(saved) == shown


@pytest.mark.parametrize(
    "spoil",
    [
        lambda run: run["files"]["summary.json"]["metrics"].update(r=0.0),
        lambda run: run["files"]["summary.json"].pop("permutation"),
        lambda run: run["files"]["summary.json"]["notices"].clear(),
        lambda run: run["files"]["weights.csv"].pop(),
        lambda run: run["report"][0]["rows"][0].reverse(),
        lambda run: run["report"].pop(2),
        lambda run: run["replications"].clear(),
    ],
)
def test_the_comparison_notices_what_is_lost_or_changed(spoil):
    shown = expected("regression")["shown"]
    spoil(shown["runs"][0])
    with pytest.raises(AssertionError):
        assert_shows(shown, expected("regression")["shown"])


@pytest.mark.parametrize("name", ["dgmm", "dscca"])
def test_the_release_s_own_fixtures_give_the_files_that_came_with_them(name):
    files = {
        kind: (FORMAT_1 / f"{name}-{kind}").read_text(encoding="utf-8").splitlines()
        for kind in ("weights.csv", "predictions.csv")
    }
    assert_shows(released.shown(project(name))["runs"][0]["files"], files)


@pytest.mark.parametrize("name", [*WITH_RUNS, "dgmm", "dscca"])
def test_each_run_predicts_what_it_predicted_before_and_after_saving(name, tmp_path):
    studies = [FORMAT_1 / study for study in expected(name)["applied_to"]]
    released.save_again(project(name), tmp_path / "saved.dgproj")
    for file in (project(name), tmp_path / "saved.dgproj"):
        assert_shows(released.applied(file, studies), expected(name)["applied"])


def test_the_command_line_applies_a_run_by_its_name(tmp_path):
    file, study = project("windows-1252"), FORMAT_1 / "second" / "scca.toml"
    released.command("apply", file, study, "--run", "Run 1: SCCA", "--out", tmp_path)
    assert_shows(released.written(tmp_path), expected("windows-1252")["applied"][1])


@pytest.mark.parametrize("name", WITH_FILES)
def test_its_data_files_are_found_and_read_as_they_were(name):
    stored = expected(name)["shown"]["cohort"]["data.csv"]
    assert_shows(released.read_again(project(name)), stored, where="data.csv")


@pytest.mark.parametrize("name", ["regression", "images", "windows-1252"])
def test_running_it_again_gives_the_stored_result(name):
    stored = expected(name)["shown"]["runs"][0]["files"]
    assert_solved_alike(released.run_again(project(name)), stored)


@pytest.mark.parametrize("name", ["regression", "canonical", "images"])
def test_every_kind_of_report_can_be_made(name):
    run = expected(name)["shown"]["runs"][0]
    title, reports = run["study"]["title"], released.reports(project(name))
    first_page = PdfReader(io.BytesIO(reports["report.pdf"])).pages[0].extract_text()
    assert "".join(title.split()) in "".join(first_page.split())
    assert title.encode() in reports["report.html"]
    for kind, part in (("docx", "word/document.xml"), ("xlsx", "xl/sharedStrings.xml")):
        with zipfile.ZipFile(io.BytesIO(reports[f"report.{kind}"])) as archive:
            assert title.encode() in archive.read(part)


@pytest.mark.parametrize("name", ["regression", "canonical"])
def test_the_window_shows_every_results_tab(name, user):  # noqa: F811
    visited = released.visit_results(user, project(name))
    assert list(visited) == [run["name"] for run in expected(name)["shown"]["runs"]]
    assert all(len(tabs) > 1 for tabs in visited.values())
