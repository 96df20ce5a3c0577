"""Change and conversion, from the files to the figures, by clicks."""

import numpy as np
import pytest

from dgapp import workflow
from dgapp.core.monitor import Monitor
from dgapp.examples.catalogue import VISITS
from dgapp.examples.visits import MEDIAL_TEMPORAL
from dgapp.figures.over_time import IncidenceFigure, TrajectoryFigure
from dgapp.project.study_file import read_study
from dgapp.questions.catalogue import findings_of
from tests.follow_up import PLANTED, FollowUp, effect_of
from tests.readers.joining.test_first_visit import anonymous, without_names
from tests.ui.clipping import cut_on_axes
from tests.ui.data.test_importing import advance, finish, go_to, start
from tests.ui.model.test_analyses import choose, tick


def ask(user, question, **columns):
    user.go_to(1)
    user.click((page := user.steps.model).questions[question])
    for key, name in columns.items():
        choose(user, page.controls[key].choice, name)
    return page


def shown(user, kind):
    (figure,) = (each for each in user.window.findChildren(kind) if each.isVisible())
    return figure


def measures_from_the_same_file(user, file, tmp_path):
    advance(user)
    user.drop(file)
    go_to(user, "check")
    return finish(user, tmp_path)


@pytest.mark.parametrize("clock", ["Date", "Visit"])
def test_visits_with_no_baseline_by_name_import_without_a_question(user, tmp_path, clock):
    clinic = FollowUp(tmp_path)
    named = clinic.write({"question": "change", "predictor": "target"})
    named.write_text(named.read_text().replace("age_spline = false", ""))
    wanted = effect_of(findings_of(workflow.run(read_study(named), Monitor())), PLANTED).size
    dates = clinic.visits.Date, clinic.scans.Date
    without_names(clinic, clock)
    clinic.visits["Date"], clinic.scans["Date"] = dates
    clinic.write()
    wizard = start(user, *(tmp_path / f"{name}.csv" for name in ("visits", "people", "scans")))
    visit = wizard.participants.picker.editors[0].options.visit
    assert visit.currentText() == "V1" if clock == "Visit" else not visit.isVisible()
    go_to(user, "check")
    assert len(finish(user, tmp_path)) == 200
    ask(user, "change", predictor="APOE")
    assert effect_of(findings_of(user.run()), PLANTED).size == pytest.approx(wanted)


def test_the_example_shows_conversion_with_a_label_that_fits(user, tmp_path):
    user.window.resize(1346, 718)
    user.open_study(VISITS.save(tmp_path))
    tick(user, ask(user, "conversion").controls["from"], "MCI")
    assert {row.feature.name for row in findings_of(user.run()).leading} == {*MEDIAL_TEMPORAL}
    assert [*cut_on_axes(shown(user, IncidenceFigure))] == []


def test_where_rows_could_be_visits_the_user_says_that_they_are_people(user, tmp_path):
    anonymous().assign(MMSE=np.arange(400) % 20 + 10).to_csv(tmp_path / "only.csv", index=False)
    page = start(user, tmp_path / "only.csv").participants
    assert page.problem.notice.code == "no-id-column"
    user.select(page.picker.editors[0].options.id, "None: each row")
    assert page.diagnosis.value == ""  # beside a time, a status is the event
    assert len(measures_from_the_same_file(user, tmp_path / "only.csv", tmp_path)) == 400


def test_paquid_with_no_ids(user, tmp_path, reference_data):
    start(user, file := reference_data / "paquid_competing" / "Paquid.csv")
    measures_from_the_same_file(user, file, tmp_path)
    ask(user, "conversion", time="time", event="status")
    found = findings_of(user.run())
    assert np.bincount(found.result.cohort.event.status).tolist() == [1478, 449, 634]
    assert {row.feature.name for row in found.leading} == {"DSST", "MMSE"}


def test_paquid_with_only_ages(user, tmp_path, reference_data):
    start(user, file := reference_data / "paquid" / "paquid.csv")
    measures_from_the_same_file(user, file, tmp_path)
    ask(user, "change", predictor="CEP")
    first = findings_of(user.run()).rows[0].feature.name
    assert shown(user, TrajectoryFigure).chart.ruler.name.startswith(first)
    ask(user, "conversion", time="agedem", event="dem")
    found = findings_of(user.run())
    assert found.result.cohort.event.happened.sum() == 128 - 3  # had dementia at their first visit
    assert "age_init" not in {row.feature.name for row in found.rows}


def test_oasis_converts_by_cdr_and_not_by_its_fixed_groups(user, tmp_path, reference_data):
    start(user, file := reference_data / "oasis" / "oasis_longitudinal.csv")
    cohort = measures_from_the_same_file(user, file, tmp_path)
    assert "MR Delay" not in [feature.name for feature in cohort.blocks[0].features]
    page = ask(user, "conversion")
    user.run()
    assert page.problem.notice.cause.startswith("Nobody's Group changes")
    user.go_to(0)
    user.click(user.steps.data.edit_button)
    user.select(user.window.importing.wizard.participants.diagnosis, "CDR")
    go_to(user, "check")
    user.press("Finish")
    user.wait()
    tick(user, ask(user, "conversion").controls["to"], "0.5", "1", "2")
    found = findings_of(user.run())
    assert (len(found.result.cohort), found.result.cohort.event.happened.sum()) == (
        85,
        15,
    )
