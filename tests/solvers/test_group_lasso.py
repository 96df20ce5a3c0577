import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgapp.solvers import group_lasso
from dgapp.solvers.quadratic import Scatter
from tests.support import laplacian, z_scores


def problem(seed, tasks=2, n=40, features=12):
    rng = np.random.default_rng(seed)
    x = np.stack(
        [z_scores(rng.normal(size=(n, features)) + rng.normal(size=(n, 1))) for _ in range(tasks)]
    )
    y = x[0, :, 0] + rng.normal(size=n)
    return x, (y - y.mean()) @ x / n, rng.integers(3, size=n)


def literal_q(x, diagnosis, guidance):
    n = len(diagnosis)
    return x.mT @ x / n + guidance * x.mT @ laplacian(diagnosis) @ x / n**2


@pytest.mark.parametrize("features", [12, 40, 70])
@pytest.mark.parametrize("guidance", [0, 7.5])
def test_the_quadratic_equals_the_one_with_a_literal_laplacian(features, guidance):
    x, _, diagnosis = problem(0, features=features)
    q = Scatter.of(x, diagnosis).quadratic(guidance)
    identity = np.tile(np.eye(features), (2, 1, 1))
    np.testing.assert_allclose(q.times(identity), literal_q(x, diagnosis, guidance), atol=1e-12)


@given(
    seed=st.integers(0, 1000),
    tasks=st.integers(1, 3),
    features=st.integers(1, 60),
    guidance=st.sampled_from([0, 3, 100]),
)
def test_every_fit_of_a_batch_meets_the_optimality_conditions(seed, tasks, features, guidance):
    x, b, diagnosis = problem(seed, tasks, features=features)
    top = np.linalg.norm(b, axis=0).max()
    penalties = top * np.array([0.9, 0.3, 0.05])
    solution = group_lasso.solve(Scatter.of(x, diagnosis).quadratic(guidance), b, penalties)
    assert solution.converged.all()
    q = literal_q(x, diagnosis, guidance)
    for w, penalty in zip(np.moveaxis(solution.weights, 2, 0), penalties, strict=True):
        gradient = np.einsum("mij,mj->mi", q, w) - b
        for w_j, g_j in zip(w.T, gradient.T, strict=True):
            if w_j.any():
                assert np.linalg.norm(g_j + penalty * w_j / np.linalg.norm(w_j)) < 1.01e-6 * top
            else:
                assert np.linalg.norm(g_j) < penalty + 1.01e-6 * top


def test_lambda_max_is_where_the_first_weight_enters():
    x, b, diagnosis = problem(1)
    penalties = group_lasso.lambda_max(b) * np.array([1, 0.999])
    weights = group_lasso.solve(Scatter.of(x, diagnosis).quadratic(10), b, penalties).weights
    assert weights.any(axis=0).sum(axis=0).tolist() == [0, 1]


def test_a_tiny_penalty_gives_least_squares():
    x, b, diagnosis = problem(2)
    solution = group_lasso.solve(Scatter.of(x, diagnosis).quadratic(0), b, np.array([1e-9]))
    assert solution.converged.all()
    expected = np.linalg.solve(x.mT @ x / 40, b[:, :, None])
    np.testing.assert_allclose(solution.weights, expected, atol=1e-7)


def test_the_curve_ends_at_the_objective_of_the_solution():
    x, b, diagnosis = problem(3)
    points = []
    quadratic = Scatter.of(x, diagnosis).quadratic(3)
    w = group_lasso.solve(quadratic, b, np.array([0.1]), watch=points.append).weights[:, :, 0]
    smooth = np.einsum("mi,mij,mj", w, literal_q(x, diagnosis, 3), w) / 2 - (b * w).sum()
    assert points[-1].objective == pytest.approx(smooth + 0.1 * np.linalg.norm(w, axis=0).sum())
    assert [point.iteration for point in points] == list(range(len(points)))
    assert points[-1].violation <= 1e-6 < points[-2].violation


def test_running_out_of_iterations_is_flagged(monkeypatch):
    monkeypatch.setattr(group_lasso, "MAX_ITERATIONS", 2)
    x, b, diagnosis = problem(4)
    solution = group_lasso.solve(Scatter.of(x, diagnosis).quadratic(0), b, np.array([100, 0.01]))
    assert solution.converged.tolist() == [True, False]
