"""DSCCA against its paper's equations, written out literally."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.multivariate.cancorr import CanCorr

from dgapp.core.notice import InputError
from dgapp.solvers import sparse_cca
from dgapp.solvers.constraints import Constraints, Factor
from tests.support import laplacian, make_cohort, run, two_sided, z_scores


def paper_matrix(x, diagnosis, alpha, beta):
    """The quadratic of Eq. 5 and 6, with gamma = 1 and P from Eq. 2."""
    different = (diagnosis[:, None] != diagnosis).astype(float)
    l_w, l_b = laplacian(diagnosis), np.diag(different.sum(axis=1)) - different
    return x.T @ x + beta * (alpha * x.T @ l_w @ x - (1 - alpha) * x.T @ l_b @ x)


def paper_step(matrix, linear, penalty):
    w = cp.Variable(len(linear))
    cost = -linear @ w + cp.quad_form(w, cp.psd_wrap(matrix)) / 2 + penalty * cp.norm1(w)
    cp.Problem(cp.Minimize(cost)).solve(cp.SCS, eps=1e-10, max_iters=200_000)
    return w.value


@pytest.fixture(
    params=[(90, 12, 0.5, 0.015, 0.005), (40, 45, 0.8, 0.1, 0.1), (90, 12, 0.5, 0.0, 0.0)], ids=str
)
def solved(request):
    n, features, alpha, beta1, beta2 = request.param
    cohort = two_sided(make_cohort(n=n, features=features, signal=0.7))
    keys = {"alpha": alpha, "beta1": beta1, "beta2": beta2}
    refit = run(cohort, "dscca", sparsity=0.3, sparsity_y=0.2, shrinkage=0, **keys).chosen.refit
    x, y = (z_scores(block.values) for block in cohort.blocks)
    u, v = (weights / np.linalg.norm(weights) for weights in refit.weights)
    assert 0 < np.count_nonzero(u) < features
    return [
        (
            paper_matrix(x, cohort.group, alpha, beta1),
            x.T @ y @ v,
            refit.solves[0].lambdas[0],
            u,
        ),
        (
            paper_matrix(y, cohort.group, alpha, beta2),
            y.T @ x @ u,
            refit.solves[0].lambdas[1],
            v,
        ),
    ]


def test_solutions_meet_the_optimality_conditions_of_equations_5_and_6(solved):
    for matrix, linear, penalty, direction in solved:
        length = (linear @ direction - penalty * np.abs(direction).sum()) / (
            direction @ matrix @ direction
        )
        gradient, kept = length * matrix @ direction - linear, direction != 0
        np.testing.assert_allclose(gradient[kept], -penalty * np.sign(direction[kept]), rtol=1e-5)
        assert np.abs(gradient[~kept]).max(initial=0) <= penalty * (1 + 1e-5)


def test_solutions_are_fixed_points_of_algorithm_2_1(solved):
    """Each side is solved given the other at length one, and then scaled to length one itself."""
    for matrix, linear, penalty, direction in solved:
        step = paper_step(matrix, linear, penalty)
        np.testing.assert_allclose(step / np.linalg.norm(step), direction, atol=1e-5)


@settings(max_examples=25)
@given(
    seed=st.integers(0, 1000),
    features=st.integers(2, 50),
    guidance=st.sampled_from([0, 3, 100]),
    shrinkage=st.sampled_from([0, 0.1, 0.9]),
    sparsity=st.sampled_from([0.05, 0.3, 0.8]),
)
def test_the_objective_never_falls(seed, features, guidance, shrinkage, sparsity):
    cohort = make_cohort(seed, n=40, features=features, signal=0.3)
    x, y = (z_scores(block.values) for block in cohort.blocks)
    cross, rng, points = x.T @ y / 40, np.random.default_rng(seed), []
    forms = [Constraints.of(Factor.of([s], cohort.group), [guidance], shrinkage) for s in (x, y)]
    penalty = sparsity * np.abs(cross).max()
    start = rng.normal(size=(2, 1, features))
    pairs = sparse_cca.solve(cross, forms, start, np.full((1, 2), penalty), 1e-6, points.append)
    assert np.diff([point.objective for point in points]).min(initial=0) > -1e-12
    u, v = pairs.u[0], pairs.v[0]
    assert points[-1].objective == pytest.approx(u @ cross @ v - penalty * np.abs([u, v]).sum())
    if u.any():
        q = x.T @ x / 40 + guidance * x.T @ laplacian(cohort.group) @ x / 40**2
        q = (1 - shrinkage) * q / np.diag(q).mean() + shrinkage * np.eye(features)
        assert u @ q @ u == pytest.approx(1)


@pytest.mark.parametrize("shrinkage", [0, 0.1])
def test_working_sets_end_at_an_optimum_of_all_the_features(shrinkage, monkeypatch):
    monkeypatch.setattr(sparse_cca, "WIDE", 0)
    cohort = make_cohort(n=40, features=300, signal=0.6)
    x, y = (z_scores(block.values) for block in cohort.blocks)
    cross, points = x.T @ y / 40, []
    forms = [Constraints.of(Factor.of([s], cohort.group), [3] * 3, shrinkage) for s in (x, y)]
    penalties = np.abs(cross).max() * np.array([[0.4, 0.4], [0.2, 0.3], [2, 0.1]])
    left, _, right = np.linalg.svd(cross)
    start = [np.tile(w, (3, 1)) for w in (left[:, 0], right[0])]
    pairs = sparse_cca.solve(cross, forms, start, penalties, 1e-7, points.append)
    assert pairs.converged.all()
    assert pairs.u.any(axis=1).tolist() == [True, True, False]
    assert np.diff([point.objective for point in points]).min() > -1e-12
    u, v = pairs.u.T, pairs.v.T
    for k, (side, w, b) in enumerate(((x, u, cross @ v), (y, v, cross.T @ u))):
        q = side.T @ side / 40 + 3 * side.T @ laplacian(cohort.group) @ side / 40**2
        q = (1 - shrinkage) * q / np.diag(q).mean() + shrinkage * np.eye(300)
        size = (b * w).sum(axis=0) - penalties[:, k] * np.abs(w).sum(axis=0)
        pull = (b - size * (q @ w)) / penalties[:, k]
        assert np.abs(pull).max() < 1 + 1e-5
        np.testing.assert_allclose(pull[w != 0], np.sign(w[w != 0]), atol=1e-5)


@pytest.mark.parametrize("wide", [0, 1_000])
def test_hasty_starts_go_on_as_one_only_if_they_reach_one_optimum(wide, monkeypatch):
    """There are two links, each between one pair of measures."""
    monkeypatch.setattr(sparse_cca, "WIDE", wide)
    rng, group = np.random.default_rng(0), np.arange(60) % 2
    x, y = rng.normal(size=(2, 60, 200))
    y[:, :2] += x[:, :2] * [2, 3]
    x, y = z_scores(x), z_scores(y)
    near_first, first, second = [[1, 0, 0.2], [-1, 0, 0], [0, 1, 0]]
    start = np.pad([first, near_first, second, second], [(0, 0), (0, 197)])
    penalties = np.array([[0.35, 0.35]] * 3 + [[0.351, 0.35]])

    def solved(fits):
        forms = [Constraints.of(Factor.of([s], group), [0] * len(fits), 0.1) for s in (x, y)]
        problem = x.T @ y / 60, forms, [start[fits]] * 2, penalties[fits]
        return sparse_cca.solve(*problem, 1e-7, id, hasty=True)

    together, alone = solved([0, 1, 2, 3]), np.vstack([solved([k]).v for k in range(4)])
    assert together.converged.all()
    assert not together.v[1].any()
    np.testing.assert_allclose(alone[1], -alone[0], atol=1e-5)
    np.testing.assert_allclose(together.v[[0, 2, 3]], alone[[0, 2, 3]], atol=1e-5)


@pytest.mark.parametrize(("method", "keys"), [("scca", {}), ("dscca", {"guidance": 0})])
def test_with_no_penalties_it_is_classical_cca(method, keys):
    cohort = two_sided(make_cohort(n=120, features=7, blocks=3, signal=0.5))
    refit = run(cohort, method, sparsity=0, shrinkage=0, **keys).chosen.refit
    x, *y = (z_scores(block.values) for block in cohort.blocks)
    classical = CanCorr(np.hstack(y), x)
    assert np.corrcoef(refit.scores.T)[0, 1] == pytest.approx(classical.cancorr[0])
    expected = np.sqrt(120) * np.concatenate([classical.x_cancoef[:, 0], classical.y_cancoef[:, 0]])
    found = np.concatenate(refit.weights)
    np.testing.assert_allclose(found * np.sign(found @ expected), expected, atol=1e-5)


@pytest.mark.parametrize("keys", [{"beta1": 0.1}, {"beta1": 0.001, "beta2": 0.0223}])
def test_a_beta_in_the_unbounded_range_is_refused_with_its_bound(keys):
    cohort = two_sided(make_cohort(features=50))
    with pytest.raises(InputError, match=r"must be below 0\.02222"):
        run(cohort, "dscca", **keys)
    x = z_scores(cohort.blocks[0].values)
    assert np.linalg.eigvalsh(paper_matrix(x, cohort.group, 0.5, 0.0222)).min() > 0
    assert np.linalg.eigvalsh(paper_matrix(x, cohort.group, 0.5, 0.1)).min() < 0
