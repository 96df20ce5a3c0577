"""Tobit regression, against its likelihood written out and maximised by SciPy."""

import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.tools.numdiff import approx_fprime, approx_hess

from dgapp.stats.censored import fit_censored
from dgapp.stats.least_squares import Covariates
from dgapp.stats.robust import AddedTerms


def censored_sample(seed, n=400, spread=1.0):
    rng = np.random.default_rng(seed)
    age, group = rng.normal(size=n), rng.integers(2, size=n)
    latent = 0.5 * age + 0.4 * group + np.where(group, spread, 1) * rng.normal(size=n)
    low, high = np.quantile(latent, [0.3, 0.9])
    sides = (latent > high).astype(np.int8) - (latent < low)
    return age, group, np.clip(latent, low, high), sides


def estimate(age, group, values, sides, families=None):
    model = AddedTerms(Covariates(age[:, None]), group[:, None].astype(float), families)
    usual, cautious, sd = model.censored_estimates(values, sides, group)
    return usual, cautious, sd


@pytest.mark.parametrize("spread", [1, 2])
def test_it_is_the_maximum_with_sandwich_errors(spread):
    age, group, values, sides = sample = censored_sample(0, spread=spread)

    def log_likelihoods(b):
        normal = stats.norm(b[0] + b[1] * age + b[2] * group, np.exp(b[3 + group]))
        either = np.where(sides < 0, normal.logcdf(values), normal.logsf(values))
        return np.where(sides, either, normal.logpdf(values))

    start = np.zeros(5)
    best = optimize.minimize(lambda b: -log_likelihoods(b).sum(), start, tol=1e-10).x
    scores = approx_fprime(best, log_likelihoods, centered=True)
    hessian = approx_hess(best, lambda b: -log_likelihoods(b).sum())
    bread = np.linalg.inv(hessian.astype(float))  # which is a long double under Wine
    error = np.sqrt((bread @ scores.T @ scores @ bread)[2, 2])

    usual, cautious, sd = estimate(*sample)
    assert usual.effect.item() == pytest.approx(best[2], abs=1e-5)
    assert usual.half_width.item() == pytest.approx(1.966 * error, rel=0.02)
    assert cautious.half_width.item() >= 1.966 * max(error, bread[2, 2] ** 0.5) * 0.99
    pooled = np.exp(2 * best[3 + group]).mean() * 400 / 397
    assert sd == pytest.approx(pooled**0.5, rel=1e-5)


def test_with_nothing_censored_it_is_least_squares_with_hc3():
    age, group, values, sides = censored_sample(1)
    model = AddedTerms(Covariates(age[:, None]), group[:, None].astype(float))
    found, *_ = model.censored_estimates(values, 0 * sides, 0 * group)
    expected, _ = model.estimates(values[:, None])
    np.testing.assert_allclose(found.effect, expected.effect, rtol=1e-5)
    np.testing.assert_allclose(found.half_width, expected.half_width, rtol=0.02)


def test_a_copy_of_everyone_in_their_family_adds_no_precision():
    sample = censored_sample(2)
    twice = (np.tile(each, 2) for each in sample)
    once, doubled = estimate(*sample)[0], estimate(*twice, np.tile(np.arange(400), 2))[0]
    np.testing.assert_allclose(doubled.half_width, once.half_width, rtol=0.02)


def test_too_few_measured_values_give_no_estimate():
    age, group, values, _ = censored_sample(3)
    usual, _, sd = estimate(age, group, values, -(np.arange(400) >= 9).astype(np.int8))
    assert np.isnan([usual.effect.item(), sd]).all()


def test_with_many_plates_the_error_is_the_jackknifes():
    age, group, values, sides = censored_sample(4, n=120)
    given = np.column_stack([age, np.eye(15)[np.arange(120) % 15]])

    def fitted(rows):
        model = AddedTerms(Covariates(given[rows]), group[rows, None].astype(float))
        return model.censored_estimates(values[rows], sides[rows], 0 * group[rows])[0]

    whole = fitted(slice(None))
    changes = [fitted(np.arange(120) != i).effect - whole.effect for i in range(120)]
    assert whole.error.item() == pytest.approx(np.linalg.norm(np.ravel(changes)), rel=0.03)


@pytest.mark.parametrize("spread", [1, 1.1, 1.4])
def test_each_group_is_weighted_by_its_own_variance(spread):
    """With nothing censored, the model has a closed form."""
    group, sides = np.arange(200) // 100, np.zeros(200, np.int8)
    x = np.where(group, 2.0, 1) * np.tile([1, 1, -1, -1], 50)
    noise = np.where(group, spread, 1) * np.tile([1, -1], 100)  # unrelated to x
    design = np.column_stack([x, np.eye(2)[group]])
    basis, weights = np.linalg.qr(design)[0], np.linalg.pinv(design)[:1].T
    fit = fit_censored(basis, x + noise, sides, weights, group)
    assert fit.shares.sum() == pytest.approx(200 / 197 / np.sum((x / noise) ** 2), rel=1e-4)
