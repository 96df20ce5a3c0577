"""The one solver: many group-lasso problems that share their quadratic form.

For each penalty λ it minimises, over W of shape (tasks, features),

    1/2 Σ_m w_m' Q_m w_m  -  Σ_m b_m' w_m  +  λ Σ_j ‖W[:, j]‖₂.

With one task this is the lasso. With `Groups`, the last term is λ Σ_g a_g ‖W[:, g]‖₂. All penalties
advance together, as the last axis of every array, and each leaves the batch once it meets the
optimality conditions.

The algorithm is over-relaxed ADMM (Boyd et al. 2011, sections 3.4 and 6.4). With Q diagonalised,
each fit can have a step size of its own at no cost, and correlated features slow it far less than
they slow a gradient method.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.monitor import Point
from dgapp.solvers.quadratic import Quadratic

TOLERANCE = 1e-6
MAX_ITERATIONS = 10_000
RELAXATION = 1.7
OPENING_STEPS = 60  # with the first step size, which is enough for most fits


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Floats  # (tasks, features, fits)
    converged: Mask  # (fits,)


@dataclass(frozen=True, eq=False)
class Groups:
    """Runs of neighbouring features that are selected together."""

    sizes: Ints
    factors: Floats  # a_g, for each feature of the group, as (features, fits)


def row_norms(weights: Floats, sizes: Ints | None = None) -> Floats:
    """Return each feature's length across the tasks, or its group's if those have `sizes`."""
    squares = np.einsum("m...,m...->...", weights, weights)
    if sizes is None:
        return np.sqrt(squares)
    return np.sqrt(np.add.reduceat(squares, sizes.cumsum() - sizes)).repeat(sizes, axis=0)


def lambda_max(b: Floats, groups: Groups | None = None) -> float:
    """Return the smallest penalty at which every weight is zero."""
    norms = row_norms(b, groups.sizes) / groups.factors[:, 0] if groups else row_norms(b)
    return float(norms.max())


def violation(
    weights: Floats, descent: Floats, penalties: Floats, sizes: Ints | None = None
) -> Floats:
    """Return each fit's largest distance of b - Qw from the penalty's subdifferential."""
    norms = row_norms(weights, sizes)
    selected = norms > 0
    distance = row_norms(descent - weights * (penalties / np.where(selected, norms, 1)), sizes)
    return np.where(selected, distance, np.maximum(distance - penalties, 0)).max(axis=0)


def solve(
    quadratic: Quadratic,
    b: Floats,
    penalties: Floats,
    tolerance: float = TOLERANCE,
    watch: Callable[[Point], None] | None = None,
    groups: Groups | None = None,
) -> Solution:
    """Solve for each of `penalties`, all above zero. `b` = X'y / n is (tasks, features).

    With a third axis, `b` gives each fit a target of its own.

    A fit has converged when its violation is under `tolerance` times lambda_max, and under a
    thousandth of its own penalty, or a tiny penalty would have no say in the answer. `watch` gets
    the mean objective and the worst violation of the batch.
    """
    fits = len(penalties)
    b = np.broadcast_to(np.atleast_3d(b), (*b.shape[:2], fits))
    sizes, factors = (groups.sizes, groups.factors) if groups else (None, np.ones((1, fits)))
    members = 1 if sizes is None else sizes.repeat(sizes)[:, None]
    scale = (row_norms(b, sizes) / factors).max(axis=0)
    scale[scale == 0] = 1
    b, penalties = np.divide(b, scale, order="C"), penalties / scale  # whatever the target's unit
    limits = np.minimum(tolerance, 1e-3 * penalties)
    weights = np.zeros(b.shape)
    objectives, violations = np.zeros(fits), np.zeros(fits)

    active, rho = np.arange(fits), _first_rho(quadratic, penalties)
    z, u, descent = weights.copy(), weights.copy(), b
    iteration, steps, next_balance = 0, 1 if fits == 1 else 10, OPENING_STEPS
    while True:
        penalty = penalties[active] * factors[:, active]
        violations[active] = violation(z, descent, penalty, sizes)
        if watch:
            smooth = -0.5 * np.einsum("mjk,mjk->k", z, b + descent)
            objectives[active] = smooth + (penalty / members * row_norms(z, sizes)).sum(axis=0)
            watch(Point(iteration, float(objectives @ scale**2 / fits), float(violations.max())))

        converged = violations <= limits
        going = ~converged[active]
        if not going.any() or iteration >= MAX_ITERATIONS:
            weights[:, :, active] = z
            return Solution(scale * weights, converged)
        if not going.all():
            weights[:, :, active[~going]] = z[:, :, ~going]
            active, rho, penalty = active[going], rho[going], penalty[:, going]
            b, z, u = (array.compress(going, axis=2) for array in (b, z, u))

        rough = fits > 1 and iteration < OPENING_STEPS and penalties.min() > 1e-4
        z, u = advance(quadratic, b, penalty, rho, z, u, steps, rough, sizes)
        iteration += steps
        if iteration >= next_balance:
            # Ever rarer changes of step size, so that the proof for a fixed one applies.
            next_balance = max(iteration + 20, int(1.2 * iteration))
            after = advance(quadratic, b, penalty, rho, z, u, 1, False, sizes)
            imbalance = _imbalance(z, u, *after)
            rho, u = rho * imbalance, u / imbalance
        descent = b - quadratic.times(z)


def advance(
    quadratic: Quadratic,
    b: Floats,
    penalties: Floats,
    rho: Floats,
    z: Floats,
    u: Floats,
    steps: int,
    rough: bool,
    sizes: Ints | None = None,
) -> tuple[Floats, Floats]:
    """Take ADMM steps from the sparse iterate z and the scaled dual u.

    A ridge is handled with the penalty. `rough` steps are in single precision, and twice as quick.
    Whether a fit has converged is never decided in that.
    """
    vectors = quadratic.rough_vectors if rough else quadratic.vectors

    def cast(array: Floats) -> Floats:
        return array.astype(vectors.dtype, copy=False)

    # (Q + ρI)⁻¹ (b + ρy) = y + V (V'b - d V'y) / (d + ρ), for any rank, as b is in Q's range.
    gain = RELAXATION / (quadratic.eigenvalues + rho)
    damping, pull = cast(gain * quadratic.eigenvalues), cast(gain) * (vectors.mT @ cast(b))
    threshold, keep = cast(penalties / rho + 1e-30), cast(rho / (rho + quadratic.ridge))
    z, u, masked = cast(z), cast(u), not quadratic.free.all()
    for _ in range(steps):
        turned = vectors.mT @ (z - u)
        turned *= damping
        v = vectors @ np.subtract(pull, turned, out=turned)
        v += z
        v += (1 - RELAXATION) * u
        if masked:
            v *= quadratic.free
        z = v * (keep * (1 - threshold / np.maximum(row_norms(v, sizes), threshold)))
        u = v - z
    return z.astype(float, copy=False), u.astype(float, copy=False)


def _first_rho(quadratic: Quadratic, sparsity: Floats) -> Floats:
    """Return a step size near the curvature: the penalty's for a sparse fit, else Q's least.

    The factors are near the best for real and simulated cohorts, both narrow and wide.
    """
    least = quadratic.eigenvalues.min(axis=1).mean()
    return least + (quadratic.mean_diagonal or 1.0) * (4.5 * sparsity + 0.1 * np.sqrt(sparsity))


def _imbalance(z: Floats, u: Floats, next_z: Floats, next_u: Floats) -> Floats:
    """Return the factor on rho that balances the two relative residuals (Wohlberg 2017)."""

    def size(array: Floats) -> Floats:
        return np.sqrt(np.einsum("mjk,mjk->k", array, array)) + 1e-100

    dense = z + (next_u - u + next_z - z) / RELAXATION
    primal = size(dense - next_z) / np.maximum(size(dense), size(next_z))
    dual = size(next_z - z) / size(next_u)
    return np.clip(np.sqrt(primal / dual), 0.2, 5)
