"""The one solver: many group-lasso problems that share their quadratic form.

For each penalty λ it minimises, over W of shape (tasks, features),

    1/2 Σ_m w_m' Q_m w_m  -  Σ_m b_m' w_m  +  λ Σ_j ‖W[:, j]‖₂.

With one task this is the lasso. All penalties advance together, as the last axis of every array,
and each leaves the batch once it meets the optimality conditions.

The algorithm is over-relaxed ADMM (Boyd et al. 2011, sections 3.4 and 6.4). With Q diagonalised,
each fit can have a step size of its own at no cost, and correlated features slow it far less than
they slow a gradient method.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dgapp.core.arrays import Floats, Mask
from dgapp.core.monitor import Point
from dgapp.solvers.quadratic import Quadratic

TOLERANCE = 1e-6
MAX_ITERATIONS = 10_000
RELAXATION = 1.7


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Floats  # (tasks, features, fits)
    converged: Mask  # (fits,)


def row_norms(weights: Floats) -> Floats:
    """Each feature's length across the tasks."""
    return np.sqrt(np.einsum("m...,m...->...", weights, weights))


def lambda_max(b: Floats) -> float:
    """The smallest penalty at which every weight is zero."""
    return float(row_norms(b).max())


def violation(weights: Floats, descent: Floats, penalties: Floats) -> Floats:
    """Per fit, the largest distance of `descent` = b - Qw from the penalty's subdifferential."""
    norms = row_norms(weights)
    selected = norms > 0
    distance = row_norms(descent - weights * (penalties / np.where(selected, norms, 1)))
    return np.where(selected, distance, np.maximum(distance - penalties, 0)).max(axis=0)


def solve(
    quadratic: Quadratic,
    b: Floats,
    penalties: Floats,
    tolerance: float = TOLERANCE,
    watch: Callable[[Point], None] | None = None,
) -> Solution:
    """Solve for each of `penalties`, all above zero. `b` = X'y / n is (tasks, features).

    A fit has converged when its violation is under `tolerance` times lambda_max, and under a
    thousandth of its own penalty, or a tiny penalty would have no say in the answer. `watch` gets
    the mean objective and the worst violation of the batch.
    """
    fits = len(penalties)
    scale = lambda_max(b) or 1.0
    limits = np.minimum(tolerance * scale, 1e-3 * penalties)
    weights = np.zeros((*b.shape, fits))
    objectives, violations = np.zeros(fits), np.zeros(fits)

    b = b[:, :, None]
    active = np.arange(fits)
    z, u = weights.copy(), weights.copy()
    rho = (quadratic.mean_diagonal or 1.0) * np.sqrt(penalties / scale)
    iteration, steps, next_balance = 0, 1 if fits == 1 else 10, 20
    while True:
        penalty = penalties[active]
        descent = b - quadratic.times(z)
        weights[:, :, active] = z
        violations[active] = violation(z, descent, penalty)
        smooth = -0.5 * np.einsum("mjk,mjk->k", z, b + descent)
        objectives[active] = smooth + penalty * row_norms(z).sum(axis=0)
        if watch:
            watch(Point(iteration, float(objectives.mean()), float(violations.max() / scale)))

        converged = violations <= limits
        going = ~converged[active]
        if not going.any() or iteration >= MAX_ITERATIONS:
            return Solution(weights, converged)
        active, rho = active[going], rho[going]
        z, u = z.compress(going, axis=2), u.compress(going, axis=2)

        x, previous, z, u = advance(quadratic, b, penalties[active], rho, z, u, steps)
        iteration += steps
        if iteration >= next_balance:
            # Ever rarer changes of step size, so that the proof for a fixed one applies.
            next_balance = max(iteration + 20, int(1.2 * iteration))
            imbalance = _imbalance(x, previous, z, u)
            rho, u = rho * imbalance, u / imbalance


def advance(
    quadratic: Quadratic,
    b: Floats,
    penalties: Floats,
    rho: Floats,
    z: Floats,
    u: Floats,
    steps: int,
) -> tuple[Floats, Floats, Floats, Floats]:
    """Take ADMM steps from the sparse iterate z and the scaled dual u.

    Returns the dense iterate, the z before last, z and u. A ridge is handled with the penalty.
    """
    vectors = quadratic.vectors
    # (Q + ρI)⁻¹ (b + ρx) = x + V (V'b - d V'x) / (d + ρ), for any rank, as b is in Q's range.
    damping = quadratic.eigenvalues / (quadratic.eigenvalues + rho)
    pull = vectors.mT @ b / (quadratic.eigenvalues + rho)
    threshold, keep = penalties / rho + 1e-100, rho / (rho + quadratic.ridge)
    for _ in range(steps):
        x = z - u
        x += vectors @ (pull - damping * (vectors.mT @ x))
        v = (RELAXATION * x + (1 - RELAXATION) * z + u) * quadratic.free
        previous, z = z, v * (keep * (1 - threshold / np.maximum(row_norms(v), threshold)))
        u = v - z
    return x, previous, z, u


def _imbalance(x: Floats, previous: Floats, z: Floats, u: Floats) -> Floats:
    """The factor on rho that balances the two relative residuals (Wohlberg 2017)."""

    def size(array: Floats) -> Floats:
        return np.sqrt(np.einsum("mjk,mjk->k", array, array)) + 1e-100

    primal = size(x - z) / np.maximum(size(x), size(z))
    dual = size(z - previous) / size(u)
    return np.clip(np.sqrt(primal / dual), 0.2, 5)
