from dataclasses import replace

import numpy as np
import pytest

from dgapp.analyses import with_setting
from dgapp.core.executor import IN_TURN
from dgapp.core.monitor import Cancelled, Monitor
from dgapp.core.variable import Variable
from dgapp.evidence.permutation import (
    Nulls,
    Permutations,
    null_values,
    shuffled_cohorts,
    until_hopeless,
)
from dgapp.evidence.resampling import Refitting
from dgapp.evidence.scan import ScanTests
from dgapp.evidence.stability import Pool
from dgapp.prepare.target import with_target_scale
from dgapp.stats.shuffling import Shuffler
from dgapp.workflow import add_evidence
from tests.support import codes, make_cohort, run, two_sided

FIXED = {"sparsity": 0.2, "guidance": 3}


def linked(method, **keys):
    cohort = make_cohort(covariates=True, gaps=True, **keys)
    return two_sided(cohort) if method in ("dscca", "pma") else cohort


@pytest.mark.parametrize("method", ["dgmm", "dscca"])
def test_the_full_test_repeats_the_results_own_analysis(method):
    result = run(linked(method), method, guidance=3)
    link = result.chosen.overall
    (again,) = Refitting.of(result).held_out_r(result.folds, 2, Monitor())
    np.testing.assert_allclose(again, [link.r[2], link.r_within_diagnosis[2]])


@pytest.mark.parametrize(
    ("method", "keys"),
    [("dgmm", {}), ("sm", {"max_regions": 2}), ("cm", {"protocol": "as published"})],
)
def test_permutations_solved_together_are_each_a_whole_analysis(method, keys):
    result = run(linked(method, features=5), method, **keys)
    together = null_values(result, True, range(3), Monitor(), IN_TURN)
    cohorts = shuffled_cohorts(result.cohort, 0, True, range(3))
    apart = [run(each, method, **keys).chosen.overall.r_within_diagnosis.mean() for each in cohorts]
    np.testing.assert_allclose(together, apart, atol=1e-8)


@pytest.mark.parametrize("method", ["dgmm", "dscca"])
def test_the_full_test_finds_a_link_against_a_null_about_zero(method):
    test = run(linked(method, signal=2), method, permutations=19, **FIXED).evidence["permutation"]
    for null in (test.overall, test.within_diagnosis):
        assert null.p_value == 1 / 20
        assert abs(null.shuffled.mean()) < 0.1 < np.ptp(null.shuffled)


def told(result):
    """All that is said of its full test: the methods, the results and the table's footnote."""
    kind, found = Permutations(), result.evidence["permutation"]
    table = next(kind.content(result, found))
    return " ".join(
        [*kind.describe(result, found, str), *kind.results(result, found), table.footnote]
    )


def test_a_coarse_test_gives_the_real_cohort_the_statistic_of_the_shuffled_ones(monkeypatch):
    x, y = (cohort := linked("dscca")).blocks
    spoilt = np.exp(y.values) * np.where(np.arange(len(cohort)) % 40, 1, 300)[:, None]
    y = replace(y, values=spoilt, transform="auto", clip=True)
    result = run(replace(cohort, blocks=(x, y)), "dscca")
    monkeypatch.setattr(Shuffler, "rows_shuffled", lambda self, residuals, rng: residuals)
    wanted = with_setting(result.analysis, "permutations", 1)
    found = add_evidence(result, wanted, monitor := Monitor()).evidence["permutation"]
    assert monitor.progress().fraction == 1
    assert abs(found.overall.observed - result.chosen.overall.r.mean()) > 1e-4
    for null in (found.overall, found.within_diagnosis):
        np.testing.assert_allclose(null.shuffled, null.observed, atol=1e-6)


@pytest.mark.parametrize(
    ("method", "keys", "grid"),
    [
        ("dscca", {}, "(guidance 0 or 100, and sparsity 0.3 or 0.2)"),
        ("dscca", {"sparsity": 0.3}, "(guidance 0 or 100)"),
        ("dscca", {"guidance": 3, "sparsity_y": 0.25}, "(sparsity 0.3 or 0.2)"),
        ("scca", {}, "(sparsity 0.3 or 0.2)"),
    ],
)
def test_a_coarse_test_names_its_grid(method, keys, grid):
    result = run(two_sided(make_cohort()), method, permutations=1, **keys)
    assert grid in told(result)
    assert "whole analysis" not in told(result)
    # One of an earlier release was not coarse.
    found = result.evidence["permutation"]
    stored = {"permutation": Nulls(found.overall, found.within_diagnosis)}
    assert "coarser" not in told(replace(result, evidence=stored))


@pytest.mark.parametrize(
    ("method", "keys"), [("dscca", FIXED), ("scca", {"exact_tuning": True}), ("pma", {})]
)
def test_otherwise_the_statistic_is_the_reported_r(method, keys):
    result = run(two_sided(make_cohort()), method, permutations=1, **keys)
    null = result.evidence["permutation"].overall
    (shuffled,) = shuffled_cohorts(result.cohort, 0, False, [0])
    assert null.observed == result.chosen.overall.r.mean()
    assert null.shuffled[0] == pytest.approx(run(shuffled, method, **keys).chosen.overall.r.mean())
    assert "coarser" not in told(result)


def test_stopping_early_keeps_every_small_p_and_leaves_the_rest_valid():
    rng, ps, asked = np.random.default_rng(0), [], []
    for real, *shuffled in rng.normal(size=(2_000, 200)):
        shuffled, skipped = np.array(shuffled), []
        null = until_hopeless(real, shuffled.take, 199, skipped.append)
        whole = (1 + np.sum(shuffled >= real)) / 200
        if whole <= 0.1:
            assert (null.p_value, len(null.shuffled)) == (whole, 199)
        else:
            assert null.p_value > 0.1
        if null.planned:
            assert null.shuffled[-1] >= real
            assert null.p_value == np.mean(shuffled[: len(null.shuffled)] >= real)
        ps.append(null.p_value)
        asked.append(199 - skipped[0])
    for level in (0.2, 0.5, 0.8):
        assert np.mean(np.array(ps) <= level) == pytest.approx(level, abs=0.03)
    assert np.mean(asked) < 100


def test_a_test_that_stopped_early_says_so(monkeypatch):
    result = run(linked("dscca"), "dscca", guidance=3)
    monkeypatch.setattr("dgapp.evidence.permutation.observed_values", lambda *_: np.array([-1, -1]))
    monkeypatch.setattr("dgapp.evidence.permutation._enough", lambda _: 1)
    result = add_evidence(result, with_setting(result.analysis, "permutations", 9), Monitor())
    null = result.evidence["permutation"].overall
    assert (len(null.shuffled), null.p_value) == (1, 1)
    for words in ("up to 9 times", "up to 9 permutations", "for “no link at all” after 1 and for"):
        assert words in told(result)


def test_shuffling_within_diagnosis_keeps_each_groups_values():
    cohort = make_cohort()
    shuffled = next(shuffled_cohorts(cohort, 0, within_diagnosis=True, numbers=[0]))
    assert np.abs(shuffled.y - cohort.y).sum() > 10
    for group in range(3):
        np.testing.assert_allclose(
            *(np.sort(c.y[c.group == group]) for c in (cohort, shuffled)), atol=1e-9
        )


def test_evidence_is_the_same_whether_asked_for_at_once_or_added_later():
    keys = {"repeats": 3, "stability": 2}
    whole, plain = run(make_cohort(), **keys, **FIXED), run(make_cohort(), **FIXED)
    later = add_evidence(plain, whole.analysis, Monitor()).evidence
    assert later["repeats"].trials == whole.evidence["repeats"].trials
    assert later["repeats"].trials[0].r == plain.chosen.overall.r.mean()
    assert len({trial.r for trial in later["repeats"].trials}) == 3
    np.testing.assert_array_equal(later["stability"].shares, whole.evidence["stability"].shares)
    (cancelled := Monitor()).cancel()
    with pytest.raises(Cancelled):
        add_evidence(plain, with_setting(plain.analysis, "permutations", 999), cancelled)


@pytest.mark.parametrize("method", ["dgmm", "dgsm", "cm", "dscca", "pma"])
def test_the_planted_region_alone_is_stable(method):
    found = run(
        linked(method, n=150, features=12, signal=2), method, stability=3, **FIXED
    ).evidence["stability"]
    for shares in found.shares:
        assert shares[0] >= 0.75
        assert np.sum(shares >= 0.75) <= 1 + found.pools[0].expected_false
        assert shares.sum() <= 3 + 1e-9


def test_stability_is_part_of_a_run_unless_it_is_large_or_switched_off():
    small, large = make_cohort(), make_cohort(n=2000, features=90)
    found = run(small, stability=None, **FIXED).evidence["stability"]
    assert (found.pools[0].kept, found.shares[0][0]) == (2, 1)
    assert "stability" not in run(small, stability=0, **FIXED).evidence
    assert "stability" not in run(large, stability=None, **FIXED).evidence


def test_the_bound_is_meinshausen_and_buhlmanns():
    assert Pool("", 90, 6).expected_false == pytest.approx(36 / (0.5 * 90))


def test_a_control_is_analysed_as_if_it_were_the_target():
    cohort, other = make_cohort(), np.random.default_rng(3).binomial(2, 0.3, 90).astype(float)
    result = run(replace(cohort, control=Variable("null", other)), guidance=3)
    alone = run(replace(cohort, target=Variable("e4", other)), guidance=3).chosen.overall
    found = result.evidence["control"]
    np.testing.assert_allclose(found.r, [alone.r])
    assert found.p_values == (alone.p_value,)


def test_few_people_and_a_wide_gap_are_noticed():
    wanted = {"few-people", "overfitting"}
    assert wanted <= {*codes(run(make_cohort(features=100, signal=0), **FIXED).notices)}
    assert not wanted & {*codes(run(make_cohort(), **FIXED).notices)}


def with_logged_target():
    target = np.random.default_rng(2).lognormal(3, 0.8, 90)
    return with_target_scale(replace(make_cohort(), target=Variable("e4", target)), "log", False)


def test_a_logged_target_is_shuffled_as_its_logarithms():
    cohort = with_logged_target()
    shuffled = next(shuffled_cohorts(cohort, 0, within_diagnosis=False, numbers=[0]))
    np.testing.assert_allclose(np.sort(shuffled.y), np.sort(np.log(cohort.target.values)))


def test_a_control_is_not_put_on_the_targets_scale():
    cohort, other = with_logged_target(), np.random.default_rng(3).binomial(2, 0.3, 90) * 1.0
    found = run(replace(cohort, control=Variable("null", other)), **FIXED).evidence["control"]
    alone = run(replace(make_cohort(), target=Variable("e4", other)), **FIXED).chosen.overall
    np.testing.assert_allclose(found.r, [alone.r])


def test_a_scans_regions_pass_at_benjamini_and_bogomolovs_level():
    """One variant of five passes, so its regions have a false discovery rate of 0.01."""
    p = np.full((5, 4), 0.9)
    p[0, :3] = 0.0001, 0.004, 0.009  # whose q-values are 0.0004, 0.008 and 0.012
    assert np.argwhere(ScanTests(p).linked).tolist() == [[0, 0], [0, 1]]
