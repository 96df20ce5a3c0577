"""Sparse canonical correlation, by alternating the lasso between the two sides.

With C = X'Y / n, for each pair of penalties it climbs

    u'Cv - λx ‖u‖₁ - λy ‖v‖₁    subject to    u'Qx u = v'Qy v = 1.

For a fixed v the best u is the lasso solution for b = Cv, scaled to u'Qx u = 1. Solving each lasso
exactly would be wasted while the other side still moves, so a turn takes a few steps of the shared
solver from where it last stood, and keeps the outcome only if it is better. The objective so never
falls, and a fit ends when both sides meet their optimality conditions at once.

Of thousands of features, few ever enter. So a wide side is narrowed to a working set,
which grows until the conditions hold for every feature.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dgapp.core.arrays import Floats, Mask, single
from dgapp.core.monitor import Point
from dgapp.solvers import group_lasso
from dgapp.solvers.quadratic import Quadratic

MAX_TURNS = 5_000
STEPS_PER_TURN = 4
WIDE = 1_000
_FIRST_FEW = 150  # features that each start brings to a working set


@dataclass(frozen=True, eq=False)
class Pairs:
    """Weights as (features, fits). Where nothing is selected, both sides are zero."""

    u: Floats
    v: Floats
    objectives: Floats
    converged: Mask


class _Side:
    """One side's weights and solver state, as (1, features, fits), for the fits still going."""

    def __init__(
        self, quadratic: Quadratic, start: Floats, penalties: Floats, scale: float
    ) -> None:
        self._quadratic, self.penalties, self._scale = quadratic, penalties, scale
        # The first turn decides which optimum is reached, so it is solved closely. Without a ridge
        # the lasso is ill conditioned, and wants more steps and longer ones.
        self.first_steps, stiffness = (30, 1.0) if quadratic.ridge else (200, 0.4)
        self.first_steps //= 1 if penalties.dtype == float else 2
        self._rho = stiffness * np.sqrt(np.maximum(penalties / scale, 1e-4))
        start = start.astype(penalties.dtype) * quadratic.free
        self._rounding = 50 * np.finfo(penalties.dtype).eps
        self.w, self._qw = self._normalised(start)
        self._z, self._dual = np.zeros_like(start), np.zeros_like(start)

    def _normalised(self, w: Floats) -> tuple[Floats, Floats]:
        qw = self._quadratic.times(w)
        squares = _dot(w, qw)
        lengths = np.sqrt(np.where(squares > 0, squares, np.inf))
        return w / lengths, qw / lengths

    def cost(self, w: Floats) -> Floats:
        return self.penalties * np.abs(w).sum(axis=(0, 1))

    def gain(self, b: Floats) -> Floats:
        """Return this side's part of the objective, which also scales its lasso solution."""
        return _dot(b, self.w) - self.cost(self.w)

    def improve(self, b: Floats, steps: int) -> None:
        self._z, self._dual = group_lasso.advance(
            self._quadratic, b, self.penalties, self._rho, self._z, self._dual, steps
        )
        w, qw = self._normalised(self._z)
        # Near the optimum the gain is flat to rounding error, which must not block the last steps.
        better = w.any(axis=(0, 1)) & (_dot(b, w) - self.cost(w) >= self.gain(b) - self._rounding)
        # From the largest |C| upwards, no pair of features could pay for itself.
        something = np.minimum(np.abs(b).max(axis=(0, 1)), self._scale) > self.penalties
        if (better & something).all():
            self.w, self._qw = w, qw
        else:
            self.w = np.where(better, w, self.w) * something
            self._qw = np.where(better, qw, self._qw) * something

    def resume(self, b: Floats) -> None:
        """Set the solver's state to what it would be if these weights were the solution."""
        self._z = np.maximum(self.gain(b), 0) * self.w
        self._dual = (self._descent(b) + self._quadratic.ridge * self._z) / self._rho

    def _descent(self, b: Floats) -> Floats:
        return b - np.maximum(self.gain(b), 0) * self._qw

    def candidates(self, b: Floats, kept: Mask) -> Mask:
        """Return the `kept` features, and up to four times as many that some fit would select."""
        wanted = (np.abs(self._descent(b)) / np.maximum(self.penalties, 1e-12)).max(axis=(0, 2))
        return kept | (_largest(wanted * ~kept, 4 * int(kept.sum())) & (wanted >= 1))

    def violation(self, b: Floats) -> Floats:
        distance = group_lasso.violation(self.w, self._descent(b), self.penalties)
        return distance * (self.penalties < self._scale)

    def keep(self, going: Mask) -> None:
        self.penalties, self._rho = self.penalties[going], self._rho[going]
        self.w, self._qw, self._z, self._dual = (
            array.compress(going, axis=2) for array in (self.w, self._qw, self._z, self._dual)
        )


def is_wide(features: int, people: int) -> bool:
    return features > max(WIDE, 2 * people)


def _largest(values: Floats, count: int) -> Mask:
    """Return the rows that have one of the largest positive values of some column."""
    values = values.reshape(len(values), -1)
    least = np.partition(values, place := max(0, len(values) - count), axis=0)[place]
    return np.any((values >= least) & (values > 0), axis=1)


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("mjk,mjk->k", first, second)


def solve(
    cross: Floats,
    quadratics: tuple[Quadratic, Quadratic],
    start: tuple[Floats, Floats],
    penalties: Floats,
    tolerance: float,
    watch: Callable[[Point], None],
) -> Pairs:
    """Return the pair of weights for each pair of penalties.

    Each start is (features, fits) and `penalties` is (fits, 2). `tolerance` is of max |C|.
    """
    scale = float(np.abs(cross).max()) or 1.0
    if tolerance >= group_lasso.ROUGH_TOLERANCE:
        cross, penalties = single(cross), single(penalties)
        quadratics = quadratics[0].rough, quadratics[1].rough

    def sides(forms: Sequence[Quadratic], weights: Sequence[Floats]) -> tuple[_Side, _Side]:
        x, y = (_Side(forms[k], weights[k], penalties[:, k], scale) for k in range(2))
        return x, y

    wide = [is_wide(*each.vectors.shape[1:]) for each in quadratics]
    if not any(wide):
        return _alternate(cross, *sides(quadratics, start), 1, scale, tolerance, watch)[0]
    if not cross.any():
        return Pairs(
            0 * start[0], 0 * start[1], np.zeros(len(penalties)), np.full(len(penalties), True)
        )
    pulls, turn, (u, v) = (cross @ start[1], cross.T @ start[0]), 0, start
    kept = [
        _largest(np.abs(np.hstack([own, pull])), _FIRST_FEW) | (not narrowed)
        for own, pull, narrowed in zip(start, pulls, wide, strict=True)
    ]
    while True:
        forms = [q.among(k) if w else q for q, k, w in zip(quadratics, kept, wide, strict=True)]
        x, y = sides(forms, (u[kept[0]], v[kept[1]]))
        part, turn = _alternate(cross[np.ix_(*kept)], x, y, turn + 1, scale, tolerance, watch)
        u, v = np.zeros_like(u), np.zeros_like(v)
        u[kept[0]], v[kept[1]] = part.u, part.v
        x, y = sides(quadratics, (u, v))
        for_x, for_y = cross @ y.w, cross.T @ x.w
        converged = np.maximum(x.violation(for_x), y.violation(for_y)) <= tolerance * scale
        if converged.all() or turn >= MAX_TURNS:
            return Pairs(u, v, part.objectives, converged)
        kept = [x.candidates(for_x, kept[0]), y.candidates(for_y, kept[1])]


def _alternate(
    cross: Floats,
    x: _Side,
    y: _Side,
    first_turn: int,
    scale: float,
    tolerance: float,
    watch: Callable[[Point], None],
) -> tuple[Pairs, int]:
    """Improve the two sides in turn, and return the pairs and the number of the last turn."""
    fits = len(x.penalties)
    u, v = (np.zeros((size, fits)) for size in cross.shape)
    objectives, violations, active = np.zeros(fits), np.zeros(fits), np.arange(fits)
    for_x = cross @ y.w
    if first_turn > 1:
        x.resume(for_x)
        y.resume(cross.T @ x.w)
    for turn in range(first_turn, MAX_TURNS + 1):
        steps = x.first_steps if turn == 1 else STEPS_PER_TURN
        x.improve(for_x, steps)
        for_y = cross.T @ x.w
        y.improve(for_y, steps)
        for_x = cross @ y.w

        u[:, active], v[:, active] = x.w[0], y.w[0]
        objectives[active] = x.gain(for_x) - y.cost(y.w)
        violations[active] = np.maximum(x.violation(for_x), y.violation(for_y)) / scale
        watch(Point(turn, float(objectives.mean()), float(violations.max())))
        going = violations[active] > tolerance
        if not going.any():
            break
        if not going.all():
            active, for_x = active[going], for_x.compress(going, axis=2)
            x.keep(going)
            y.keep(going)
    return Pairs(u * v.any(axis=0), v, objectives, violations <= tolerance), turn
