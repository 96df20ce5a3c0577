"""Tune and fit the canonical methods on one training set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dgapp.analysis.association import correlation_ratio, unit_columns
from dgapp.analysis.canonical.grid import Grid
from dgapp.analysis.canonical.problem import TwoSides, best_start, merits
from dgapp.analysis.folds import FOLDS
from dgapp.analysis.training import Training, choose
from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIDES, Cohort
from dgapp.core.methods import Method
from dgapp.core.monitor import Curve, Point
from dgapp.core.result import CanonicalModel, Tuning
from dgapp.core.study import Analysis
from dgapp.solvers.sparse_cca import Pairs

# The objective is flat at its top: at a violation of 1e-4 it changes by about 1e-8 a turn.
TUNING_TOLERANCE = 1e-4
FINAL_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class Fit:
    """A model, with the scores to correlate: the held-out ones come from `TwoSides.residuals`."""

    model: CanonicalModel
    overall: Floats
    within_diagnosis: Floats


def fit(training: Training, methods: Sequence[Method]) -> dict[Method, Fit]:
    grids = [Grid(training.analysis, method, len(training.cohort)) for method in methods]
    tuner, tuned = _Tuner(training), [grid for grid in grids if grid.tuned]
    # One inner split at a time, as a wide one takes much memory.
    by_fold = [tuner.scores(tuned, k) for k in range(FOLDS if tuned else 0)]
    return {
        grid.method: tuner.fit(grid, np.array([each[grid] for each in by_fold if grid.tuned]))
        for grid in grids
    }


def planned_effort(cohort: Cohort, analysis: Analysis, method: Method) -> int:
    """The calls of the solver that one method makes on one training set."""
    grid = Grid(analysis, method, len(cohort))
    return 1 + grid.tuned * FOLDS * len(grid.guidance)


class _Tuner:
    def __init__(self, training: Training) -> None:
        self._training, self._sides = training, TwoSides(training.split)

    def fit(self, grid: Grid, scores: Floats) -> Fit:
        """`scores` is (inner folds, guidance, sparsity), or empty if nothing is tuned."""
        training, sides = self._training, self._sides
        self._begin(grid, sides)
        g, s, tuning = 0, 0, None
        if grid.tuned:
            g, s = choose(scores, np.ones(scores.shape[1:], bool), not grid.analysis.as_published)
            tuning = Tuning(grid.guidance, grid.sparsity, scores.mean(axis=0), (g, s))

        pair, points = self._final(grid, grid.guidance[g], grid.sparsity[[s]])
        training.monitor.advance()
        # The paper scales the other side to length one, and does not divide by n.
        lengths = np.linalg.norm(pair.v), np.linalg.norm(pair.u)
        known = all(lengths) and not grid.method.is_pma
        lambdas = sides.n * sides.largest * grid.sparsity[s] / lengths if known else None

        weights = sides.standardised(pair.u[:, 0], pair.v[:, 0], grid.method.guided)

        def scores_of(part: list[Floats]) -> Floats:
            return np.column_stack([side @ w for side, w in zip(part, weights, strict=True)])

        def with_training(test: list[Floats]) -> Floats:
            return training.split.in_cohort_order(scores_of(sides.train), scores_of(test))

        trained = dict(zip(SIDES, scores_of(sides.train).T, strict=True))
        blocks = enumerate(training.cohort.blocks)
        model = CanonicalModel(
            sides.by_block(*weights),
            tuple(
                training.split.loadings(b, trained[each.side]) for b, each in blocks if each.side
            ),
            with_training(sides.test),
            grid.sparsity[s],
            grid.guidance[g],
            grid.shrinkage,
            lambdas,
            bool(pair.converged[0]),
            Curve(training.label, FINAL_TOLERANCE, tuple(points)),
            tuning,
        )
        if not len(training.split.test):
            return Fit(model, model.scores, model.scores)
        return Fit(model, *(with_training(sides.residuals(within)) for within in (False, True)))

    def _final(self, grid: Grid, guidance: Floats, sparsity: Floats) -> tuple[Pairs, list[Point]]:
        """One start at a time, so that the curve that is kept is the winner's own."""
        found = []
        for start in self._sides.starts(grid, guidance):
            points: list[Point] = []
            watch = self._training.watch("chosen model", FINAL_TOLERANCE, points)
            pair = self._sides.solve(grid, guidance, sparsity, [start], FINAL_TOLERANCE, watch)
            found.append((pair, points))
        return found[best_start(np.array([merits(pair) for pair, _ in found]))[0]]

    def _begin(self, grid: Grid, sides: TwoSides) -> None:
        """A wide side's matrices take long enough to build that Cancel is heeded in between."""
        self._training.monitor.stage(f"{self._training.label}: {grid.method.label}")
        if not grid.method.is_pma and sides.scatters:
            self._training.monitor.check()

    def scores(self, grids: Sequence[Grid], k: int) -> dict[Grid, Floats]:
        sides = TwoSides(self._training.inner_split(k))
        return {grid: self._scores(grid, sides, k) for grid in grids}

    def _scores(self, grid: Grid, sides: TwoSides, k: int) -> Floats:
        """(guidance, sparsity) on one inner fold.

        On r alone, tuning would switch the guidance off. DSCCA is scored on r times both etas.
        """
        training, rows = self._training, []
        self._begin(grid, sides)
        x, y = sides.residuals(within_diagnosis=False)
        groups = training.cohort.diagnosis[sides.split.test]
        for guidance in grid.guidance:
            watch = training.watch(
                f"inner fold {k + 1}, guidance {guidance[0]:.3g}", TUNING_TOLERANCE
            )
            pairs = sides.solve(
                grid, guidance, grid.sparsity, sides.starts(grid, guidance), TUNING_TOLERANCE, watch
            )
            training.unconverged += int(np.count_nonzero(~pairs.converged))
            xu, yv = sides.test[0] @ pairs.u, sides.test[1] @ pairs.v
            score = (unit_columns(x @ pairs.u, xu) * unit_columns(y @ pairs.v, yv)).sum(axis=0)
            if grid.method.guided and not grid.analysis.as_published:
                score *= correlation_ratio(xu, groups) * correlation_ratio(yv, groups)
            rows.append(score)
            training.monitor.advance()
        return np.array(rows)
