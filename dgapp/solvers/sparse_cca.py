"""Sparse canonical correlation, by alternating the lasso between the two sides.

With C = X'Y / n, for each pair of penalties it climbs

    u'Cv - λx ‖u‖₁ - λy ‖v‖₁    subject to    u'Qx u = v'Qy v = 1.

For a fixed v the best u is the lasso solution for b = Cv, scaled to u'Qx u = 1. Solving each lasso
exactly would be wasted while the other side still moves, so a turn takes a few steps of ADMM
from where it last stood, and keeps the outcome only if it is better. The objective so never falls,
and a fit ends when both sides meet their optimality conditions at once.

Of thousands of features, few ever enter. So a wide side is narrowed to a working set,
which grows until the conditions hold for every feature.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.monitor import Point
from dgapp.solvers.constraints import Constraints, Factor, Smoother
from dgapp.solvers.group_lasso import RELAXATION, ROUGH_TOLERANCE, violation

MAX_TURNS = 5_000
STEPS_PER_TURN = 4
WIDE = 1_000
_FIRST_FEW = 150  # features that each start brings to a working set


@dataclass(frozen=True, eq=False)
class Pairs:
    """Weights as (fits, features). Where nothing is selected, both sides are zero."""

    u: Floats
    v: Floats
    objectives: Floats
    converged: Mask


class _Side:
    """One side's weights and solver state, with a row for each of the fits still going."""

    def __init__(
        self,
        form: Constraints,
        start: Floats,
        penalties: Floats,
        scale: float,
        lasting: bool = True,
    ) -> None:
        self.form, kind = form, form.factor.values.dtype
        self._penalties = penalties.astype(kind)[:, None]
        # From the largest |C| upwards, no pair of features could pay for itself.
        self._payable = self._penalties < scale
        # Without a ridge the lasso is ill conditioned, and wants longer steps.
        stiffness = 1.0 if form.ridge else 0.4
        self._rho = stiffness * np.sqrt(np.maximum(self._penalties / scale, 1e-4))
        self._smoother, self._rounding = Smoother(form, self._rho, lasting), 50 * np.finfo(kind).eps
        self.w, self._qw, self.cost = self._normalised(start.astype(kind, order="C"))
        self._z = self._v = np.zeros_like(self.w)

    def _normalised(self, w: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the weights that meet the constraint, Q times them, and their penalty."""
        qw = self.form.times(w)
        squares = _dot(w, qw)
        lengths = np.sqrt(np.where(squares > 0, squares, np.inf))
        w = w / lengths
        return w, qw / lengths, self._penalties * _dot(w, np.sign(w))

    def gain(self, b: Floats) -> Floats:
        """Return this side's part of the objective, which also scales its lasso solution."""
        return _dot(b, self.w) - self.cost

    def _advance(self, b: Floats, other: "_Side", steps: int) -> None:
        """Take the steps of `group_lasso.advance`, with the ridge handled beside the penalty.

        z is the sparse iterate, and v is z plus the scaled dual.
        """
        z, v, form = self._z, self._v, self.form
        tall = form.factor.is_tall
        pull = b / self._rho if tall else other.form.factor.scores(other.w) / form.diagonal
        threshold, kept = (
            each.repeat(b.shape[1], axis=1)  # which is quicker than to broadcast at every step
            for each in (self._penalties / self._rho, self._rho / (self._rho + form.ridge))
        )
        least = -threshold
        for _ in range(steps):
            move = self._smoother(z + z - v, pull)
            move -= z
            move *= RELAXATION
            v = np.add(v, move, out=move)
            z = v - np.minimum(np.maximum(v, least), threshold)
            z *= kept
        self._z, self._v = z, v

    def improve(self, b: Floats, other: "_Side", steps: int) -> None:
        self._advance(b, other, steps)
        new = w, _, cost = self._normalised(self._z)
        # Near the optimum the gain is flat to rounding error, which must not block the last steps.
        better = (_dot(w, w) > 0) & (_dot(b, w) - cost >= self.gain(b) - self._rounding)
        something = self._payable & (np.abs(b).max(axis=1, keepdims=True) > self._penalties)
        if not (better & something).all():
            for own, old in zip(new, (self.w, self._qw, self.cost), strict=True):
                np.copyto(own, old, where=~better)
                own *= something
        self.w, self._qw, self.cost = new

    def resume(self, b: Floats) -> None:
        """Set the solver's state to what it would be if these weights were the solution."""
        self._z = np.maximum(self.gain(b), 0) * self.w
        self._v = self._z + (self._descent(b) + self.form.ridge * self._z) / self._rho

    def _descent(self, b: Floats) -> Floats:
        return b - np.maximum(self.gain(b), 0) * self._qw

    def violation(self, b: Floats) -> Floats:
        distance = violation(self.w.T[None], self._descent(b).T[None], self._penalties.T)
        return distance * self._payable[:, 0]

    def likeness(self) -> Floats:
        """Return w'Qw of each fit with the next, which is a cosine if they share a problem."""
        return np.vecdot(self.w[1:], self._qw[:-1])

    def keep(self, going: Mask) -> None:
        self.form = self.form.of_fits(going)
        self._smoother.keep(going)
        for name in ("w", "cost", "_qw", "_z", "_v", "_penalties", "_payable", "_rho"):
            setattr(self, name, getattr(self, name).compress(going, axis=0))


def is_wide(factor: Factor) -> bool:
    return len(factor.values) > max(WIDE, 2 * factor.people)


def _largest(values: Floats, count: int) -> Ints:
    """Return the columns that have one of the largest positive values of some row."""
    place = max(0, values.shape[1] - count)
    least = np.sort(values, axis=1)[:, [place]]
    return np.flatnonzero(np.any((values >= least) & (values > 0), axis=0))


def _dot(first: Floats, second: Floats) -> Floats:
    return np.vecdot(first, second)[:, None]


def solve(
    cross: Floats,
    forms: Sequence[Constraints],
    start: Sequence[Floats],
    penalties: Floats,
    tolerance: float,
    watch: Callable[[Point], None],
    hasty: bool = False,
) -> Pairs:
    """Return the pair of weights for each pair of penalties, in the precision of `cross`.

    `cross` is the product of the two forms' factors.
    Each start is (fits, features) and `penalties` is (fits, 2). `tolerance` is of max |C|.

    If `hasty`, a fit that meets the one before it, on the same problem, is left at zero. Nor does
    a fit go on while others need a larger working set. Both stay within the tolerance, but can tip
    a near tie in tuning.
    """
    start = [own * form.factor.free for own, form in zip(start, forms, strict=True)]
    fits = len(penalties)
    if not (scale := float(max(cross.max(), -cross.min()))):
        return Pairs(0 * start[0], 0 * start[1], np.zeros(fits), np.full(fits, True))
    problems = np.hstack([penalties, *(form.mix for form in forms)])
    problems = np.append(0, (np.diff(problems, axis=0).any(axis=1) | (not hasty)).cumsum())
    if not any(is_wide(form.factor) for form in forms):
        x, y = (_Side(forms[k], start[k], penalties[:, k], scale) for k in range(2))
        return _alternate(cross, x, y, problems, 1, scale, tolerance, watch)[0]

    (u, v), turn = (own.astype(cross.dtype) for own in start), 0
    sets = _WorkingSet(forms[0], u, v @ cross.T), _WorkingSet(forms[1], v, u @ cross)
    objectives, active = np.zeros(fits), np.arange(fits)

    def of_all(point: Point) -> None:
        total = len(active) * point.objective + objectives.sum() - objectives[active].sum()
        watch(point._replace(objective=float(total / fits)))

    while True:
        lasting = not turn or tolerance < ROUGH_TOLERANCE  # A rough fit resumes for a few turns.
        x, y = (sets[k].side(active, penalties[active, k], scale, lasting) for k in range(2))
        rows = cross.take(sets[0].features, axis=0) if sets[0].narrowed else cross
        among = rows.take(sets[1].features, axis=1)
        part, turn = _alternate(among, x, y, problems[active], turn + 1, scale, tolerance, of_all)
        objectives[active], u[active], v[active] = part.objectives, 0, 0
        selected = part.v.any(axis=1)
        active, own_u, own_v = active[selected], part.u[selected], part.v[selected]
        for_x, for_y = own_v @ cross.take(sets[1].features, axis=1).T, own_u @ rows
        violations = np.maximum(
            sets[0].review(active, own_u, for_x, penalties[active, 0], scale),
            sets[1].review(active, own_v, for_y, penalties[active, 1], scale),
        )
        short = active[violations > tolerance * scale]
        if not len(short) or turn >= MAX_TURNS:
            return Pairs(u, v, objectives, ~np.isin(np.arange(fits), short))
        active = short if hasty else active


class _WorkingSet:
    """The features of one side that are solved for, which are all unless it is wide.

    It keeps each fit's weights in `start` up to date.
    """

    def __init__(self, form: Constraints, start: Floats, pull: Floats) -> None:
        self._whole, self._w, self.narrowed = form, start, is_wide(form.factor)
        self._part = None if self.narrowed else form.factor
        self.features = np.arange(start.shape[1])
        if self.narrowed:
            self.features = _largest(np.abs(np.vstack([start, pull])), _FIRST_FEW)

    def side(self, fits: Ints, penalties: Floats, scale: float, lasting: bool) -> _Side:
        if self._part is None or len(self._part.values) < len(self.features):
            self._part = self._whole.factor.among(self.features, self._part)
        form = replace(self._whole.of_fits(fits), factor=self._part)
        return _Side(form, self._w[fits].take(self.features, axis=1), penalties, scale, lasting)

    def review(
        self, fits: Ints, weights: Floats, b: Floats, penalties: Floats, scale: float
    ) -> Floats:
        """Take these fits' new weights, and return their violations among all the features.

        The set gains up to four times as many features, of those that some fit would select.
        """
        assert self._part is not None
        w, own = np.zeros_like(b), penalties.astype(b.dtype)[:, None]
        w[:, self.features] = weights
        self._w[fits] = w
        gain = _dot(b, w) - own * _dot(weights, np.sign(weights))
        scores = self._part.scores(weights) if self.narrowed else None
        descent = b - np.maximum(gain, 0) * self._whole.of_fits(fits).times(w, scores)
        wanted = (np.abs(descent) / np.maximum(own, 1e-12)).max(axis=0, initial=0)
        wanted[self.features] = 0
        more = _largest(wanted[None] * (wanted >= 1), 4 * len(self.features))
        self.features = np.append(self.features, more)
        return violation(w.T[None], descent.T[None], own.T) * (own[:, 0] < scale)


def _alternate(
    cross: Floats,
    x: _Side,
    y: _Side,
    problems: Ints,
    first_turn: int,
    scale: float,
    tolerance: float,
    watch: Callable[[Point], None],
) -> tuple[Pairs, int]:
    """Improve the two sides in turn, and return the pairs and the number of the last turn.

    Fits with one number in `problems` differ only in their starts.
    """
    fits = len(x.w)
    u, v = np.zeros_like(x.w), np.zeros_like(y.w)
    objectives, violations, active = np.zeros(fits), np.zeros(fits), np.arange(fits)
    for_x = y.w @ cross.T
    if first_turn > 1:
        x.resume(for_x)
        y.resume(x.w @ cross)
    # The first turn decides which optimum is reached, so it is solved closely.
    first_steps = (30 if x.form.ridge else 200) // (2 if tolerance >= ROUGH_TOLERANCE else 1)
    for turn in range(first_turn, MAX_TURNS + 1):
        steps = first_steps if turn == 1 else STEPS_PER_TURN
        x.improve(for_x, y, steps)
        for_y = x.w @ cross
        y.improve(for_y, x, steps)
        for_x = y.w @ cross.T

        u[active], v[active] = x.w, y.w
        objectives[active] = (x.gain(for_x) - y.cost)[:, 0]
        violations[active] = np.maximum(x.violation(for_x), y.violation(for_y)) / scale
        watch(Point(turn, float(objectives.sum()) / fits, float(violations.max())))
        if (rivals := problems[active[1:]] == problems[active[:-1]]).any():
            met = active[1:][rivals & (x.likeness() * y.likeness() > 1 - tolerance)]
            v[met], violations[met] = 0, 0
        going = violations[active] > tolerance
        if not (left := np.count_nonzero(going)):
            break
        if left < len(going):
            active, for_x = active[going], for_x[going]
            x.keep(going)
            y.keep(going)
    return Pairs(u * v.any(axis=1, keepdims=True), v, objectives, violations <= tolerance), turn
