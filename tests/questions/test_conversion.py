"""The question of conversion, from files to sentences. tests/stats has the numbers against R."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight

from dgapp import workflow
from dgapp.core.monitor import Monitor
from dgapp.findings.effect_sizes import EffectSizes
from dgapp.project.study_file import read_study
from dgapp.questions.catalogue import findings_of, question_of
from dgapp.reports.headline import headline
from tests.follow_up import PLANTED, FollowUp, effect_of
from tests.support import REGIONS, codes, refused

BY_COLUMNS = {"time": "Years", "event": "Status"}


@pytest.fixture
def clinic(tmp_path):
    return FollowUp(tmp_path, n=300)


def at_risk(clinic):
    """Return a row for each person who can convert, worked out from the data frames."""
    visits = clinic.long(clinic.visits)
    people = visits.groupby("ID").first()
    people["onset"] = visits[visits.DX == "AD"].groupby("ID").years.min()
    people["Status"] = people.onset.notna().astype(int)
    people["Years"] = people.onset.fillna(visits.groupby("ID").years.max())
    scans = clinic.scans[clinic.scans.Visit == "bl"].set_index("ID").drop(columns=["Visit", "Date"])
    return people[people.Years > 0].join(scans)


def cox(terms, data, strata=True):
    data = data.dropna(subset=[PLANTED]).assign(
        male=data.SEX == "M", positive=data.Amyloid == "Positive"
    )
    keys = {
        "status": (data.Status == 1).to_numpy(),
        "strata": data.DX.to_numpy() if strata else None,
    }
    model = PHReg.from_formula(f"Years ~ {terms} + AGE + male", data, ties="efron", **keys)
    return pd.Series(model.fit().params, model.exog_names)


def with_columns(clinic, **more):
    own = at_risk(clinic)[["Years", "Status"]].assign(**more)
    clinic.people = clinic.people.join(own, on="ID")


def test_hazards_are_those_of_a_cox_model_within_the_first_diagnosis(clinic):
    clinic.scans.loc[::23, PLANTED] = np.nan
    findings, data = clinic.run("conversion"), at_risk(clinic)
    effect, wanted = effect_of(findings, PLANTED, "hazard"), cox(PLANTED, data)[PLANTED]
    assert effect.size == pytest.approx(wanted, abs=1e-7)
    assert effect.text.startswith(f"{np.exp(wanted * data[PLANTED].std()):.2f} (")
    assert effect.people == data[PLANTED].count()
    assert findings.top == [PLANTED]
    assert "the hazard of conversion to AD was lower with higher" in headline(findings.result)


def test_the_workbook_gives_a_hazard_ratio_with_its_own_interval(clinic):
    findings = clinic.run("conversion")
    header, *rows = EffectSizes().in_words(findings.result, findings.effects)
    row = pd.DataFrame(rows, columns=header).set_index("feature").loc[PLANTED]
    shown = "{:.2f} ({:.2f} to {:.2f})".format(
        *row[["effect as reported", "95% CI from", "95% CI to"]]
    )
    assert shown == effect_of(findings, PLANTED, "hazard").text


def test_from_chooses_the_people_and_by_adds_a_product(clinic):
    findings = clinic.run("conversion", from_="mci", to="AD", by="Amyloid")
    wanted = cox(f"{PLANTED} * positive", at_risk(clinic).query("DX == 'MCI'"), strata=False)
    found = effect_of(findings, PLANTED, "hazard x Positive - Negative")
    assert found.size == pytest.approx(wanted[f"{PLANTED}:positive[T.True]"], abs=1e-7)


@pytest.mark.parametrize("kind", ["years", "months", "ages", "dates", "words"])
def test_two_columns_can_state_the_event(clinic, kind):
    wanted, data = clinic.run("conversion").effects.size, at_risk(clinic)
    days = pd.to_timedelta((365.25 * data.Years).round(), "D")
    others = {
        "months": {"Months to event": 12 * data.Years},
        "ages": {"Age at event": data.AGE + data.Years},
        "dates": {"Event date": (data.day + days).dt.strftime("%Y-%m-%d")},
    }.get(kind, {})
    with_columns(clinic, **others)
    if kind == "words":
        clinic.people["Status"] = clinic.people.Status.map({0: "FALSE", 1: "True"})
    found = clinic.run("conversion", time=next(iter(others), "Years"), event="Status")
    # Rounding parts a few tied times.
    np.testing.assert_allclose(found.effects.size, wanted, atol=2e-4 if kind == "ages" else 1e-9)
    np.testing.assert_allclose(found.result.cohort.event.times, data.Years)


@pytest.mark.parametrize("keys", [{"competing": 2}, {}])
def test_death_competes_and_the_curves_allow_for_it(clinic, keys):
    data = at_risk(clinic)
    data.loc[data.index[data.Status == 0][::3], "Status"] = 2
    with_columns(clinic, Status=data.Status)
    findings = clinic.run("conversion", measures=[PLANTED, "Amyloid"], **BY_COLUMNS, **keys)
    assert effect_of(findings, PLANTED).size == pytest.approx(cox(PLANTED, data)[PLANTED], abs=1e-7)
    assert ("competing-event" in codes(findings.result.notices)) == (not keys)
    chart = question_of(findings.result).measure_chart(findings, (1, 0), "hazard")
    own, curve = data[data.Amyloid == "Positive"], chart.panels[""][1]
    with np.errstate(divide="ignore", invalid="ignore"):  # in its standard errors
        wanted = CumIncidenceRight(own.Years.to_numpy(), own.Status.to_numpy())
    drawn = wanted.times <= curve.times[-1]
    shares = curve.shares[curve.times.searchsorted(wanted.times[drawn] + 1e-9) - 1]
    np.testing.assert_allclose(shares, wanted.cinc[0][drawn], atol=1e-9)
    assert [*curve.at_risk] == [(own.Years >= tick).sum() for tick in chart.ticks]


def test_a_diagnosis_of_death_competes(clinic):
    last = clinic.visits.query("Visit == 'm48' and DX != 'AD'").index[:9]
    clinic.visits.loc[last, "DX"] = "Deceased"
    event = clinic.run("conversion").result.cohort.event
    assert (event.competing, np.sum(event.status == 2)) == ("Deceased", 9)


def test_a_status_of_one_and_two_is_not_guessed_at(clinic):
    with_columns(clinic, Status=at_risk(clinic).Status + 1)
    with refused("which-event", "Status must be 1 or true"):
        clinic.run("conversion", **BY_COLUMNS)


def test_a_diagnosis_that_tells_the_event_is_no_stratum(clinic):
    data = at_risk(clinic)
    with_columns(clinic)
    clinic.visits["DX"] = clinic.visits.ID.map(data.Status.map({0: "Stable", 1: "Converted"}))
    findings = clinic.run("conversion", **BY_COLUMNS)
    wanted = cox(PLANTED, data, strata=False)[PLANTED]
    assert effect_of(findings, PLANTED).size == pytest.approx(wanted, abs=1e-7)


def test_a_measure_that_was_taken_after_the_event_is_not_used(clinic):
    data = at_risk(clinic)
    late = data.index[data.Status == 1][:12]
    clinic.scans = clinic.scans[clinic.scans.Visit == "bl"].drop(columns="Visit")
    clinic.scans.loc[clinic.scans.ID.isin(late), "Date"] = "2024-01-01"
    findings = clinic.run("conversion")
    wanted = cox(PLANTED, data.drop(late))[PLANTED]
    assert effect_of(findings, PLANTED).size == pytest.approx(wanted, abs=1e-7)
    assert "measured-late" in codes(findings.result.notices)


def test_a_block_of_rates_gives_its_baseline_and_converters_play_no_part(clinic):
    wanted = clinic.run("conversion").effects.size
    rule = 'converters = { to = "AD", within = 2 }'
    found = clinic.run("conversion", block="change = true", participants=rule)
    np.testing.assert_array_equal(found.effects.size, wanted)


def test_a_genotype_is_given_per_allele_and_a_category_against_the_first(clinic):
    findings, data = clinic.run("conversion", measures=["APOE", "Amyloid"]), at_risk(clinic)
    wanted = cox("e4", data)["e4"], cox("positive", data)["positive[T.True]"]
    names = "APOE ε4 count", "Amyloid, Positive vs Negative"
    for name, size in zip(names, wanted, strict=True):
        assert effect_of(findings, name).text.startswith(f"{np.exp(size):.2f} (")
    assert findings.effects.name("hazard") == "Hazard ratio per allele or category"


def test_an_infinite_hazard_ratio_is_named_and_not_tested(clinic):
    data = at_risk(clinic)
    clinic.people["Rare"] = clinic.people.ID.isin(data.index[data.Status == 0][:15]).astype(int)
    findings = clinic.run("conversion", measures=[PLANTED, "Rare"])
    assert np.isnan(effect_of(findings, "Rare").size)
    assert (
        "the hazard ratio was infinite, or could not be told from the covariates: Rare"
        in findings.sentence
    )


def test_a_site_with_no_event_stops_nothing(clinic):
    data = at_risk(clinic)
    quiet = data.index[data.Status == 0][:20]
    clinic.people["Site"] = np.where(clinic.people.ID.isin(quiet), "B", "A")
    found = effect_of(clinic.run("conversion"), PLANTED).size
    assert found == pytest.approx(cox(PLANTED, data.drop(quiet))[PLANTED], abs=1e-6)


def test_too_few_events_are_refused_with_their_number(clinic):
    data = at_risk(clinic)
    spared = data.index[data.Status == 1][7:]
    clinic.visits.loc[clinic.visits.ID.isin(spared), "DX"] = "MCI"
    with refused("too-few-events", "7 cases of conversion to AD", "at least 10"):
        clinic.run("conversion")


def test_hazards_that_are_not_proportional_are_named(clinic):
    data, rng = at_risk(clinic), np.random.default_rng(0)
    early = rng.exponential(np.exp(2.5 * (data[REGIONS[1]] - 200) / 10))
    with_columns(
        clinic, Years=np.where(early < 0.4, early, 0.4 + rng.exponential(2, len(data))), Status=1
    )
    findings = clinic.run("conversion", **BY_COLUMNS)
    assert f"Hazards were not proportional for the {findings.rows[0].label.lower()} " in headline(
        findings.result
    )


def test_a_new_cohort_gets_the_hazards_of_its_own_analysis(clinic, tmp_path_factory):
    keys = {"question": "conversion", "measures": [PLANTED, "APOE"]}
    (run,), new = clinic.runs(keys), FollowUp(tmp_path_factory.mktemp("new"), seed=1)
    own = findings_of(new.runs(keys)[0].result)
    found = workflow.apply(run, read_study(new.write({"question": "association"})), Monitor())
    rows = findings_of(run.result).leading
    assert len(rows) == 2
    wanted = [effect_of(own, row.feature.name).size for row in rows]
    np.testing.assert_allclose(found.effects.new.size[:, 0], wanted)


def test_the_visits_diagnoses_may_have_another_name_than_that_of_baseline(clinic):
    expected = effect_of(clinic.run("conversion"), PLANTED)
    clinic.people = clinic.people.join(clinic.visits.groupby("ID").DX.first(), on="ID")
    clinic.visits = clinic.visits.rename(columns={"DX": "Diagnosis at visit"})
    findings = clinic.run("conversion")
    assert effect_of(findings, PLANTED).p == pytest.approx(expected.p)
    assert "diagnoses-elsewhere" in {notice.code for notice in findings.result.notices}
    clinic.visits["Diagnosis at visit"] = clinic.visits["Diagnosis at visit"].to_numpy()[::-1]
    with refused("too-few-events"):
        clinic.run("conversion")
