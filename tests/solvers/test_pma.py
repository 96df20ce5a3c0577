from dataclasses import replace
from pathlib import Path

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgapp.solvers.pma import best_within
from tests.support import make_cohort, run, two_sided

FIXTURE = Path(__file__).with_name("pma_fixture")


@pytest.mark.parametrize("row", np.loadtxt(FIXTURE / "weights.csv", delimiter=","))
def test_pma_agrees_with_r_at_equal_penalties(row):
    cohort = two_sided(make_cohort(n=40, features=50))
    sides = np.split(np.loadtxt(FIXTURE / "data.csv", delimiter=","), [12], axis=1)
    blocks = tuple(
        replace(block, values=values, features=block.features[: values.shape[1]])
        for block, values in zip(cohort.blocks, sides, strict=True)
    )
    x, y = (1 - row[:2]).tolist()
    refit = run(replace(cohort, blocks=blocks), "pma", sparsity=x, sparsity_y=y).chosen.refit
    found = np.concatenate([weights / np.linalg.norm(weights) for weights in refit.weights])
    np.testing.assert_allclose(found * np.sign(found @ row[2:]), row[2:], atol=1e-5)
    assert np.array_equal(found != 0, row[2:] != 0)
    (solve,) = refit.solves
    assert np.diff([point.objective for point in solve.curve.points]).min(initial=0) > -1e-12


@given(st.integers(0, 1000), st.integers(1, 20), st.floats(1.01, 5))
def test_the_threshold_solves_its_convex_problem(seed, size, bound):
    pull, w = np.random.default_rng(seed).normal(size=size), cp.Variable(size)
    best = cp.Problem(cp.Maximize(pull @ w), [cp.norm(w) <= 1, cp.norm1(w) <= bound]).solve()
    found = best_within(pull[:, None], np.array([bound]))[:, 0]
    assert pull @ found == pytest.approx(best, abs=1e-5)
    assert np.abs(found).sum() <= bound + 1e-9


def test_tied_and_empty_pulls_stay_finite():
    pull = np.array([[2.0, 0, 2], [-2, 0, 1], [1, 0, 0]])
    expected = [[0.5**0.5, 0, 0], [-(0.5**0.5), 0, 0], [0, 0, 0]]
    np.testing.assert_allclose(best_within(pull, np.array([1.1, 1.1, 0])), expected)
