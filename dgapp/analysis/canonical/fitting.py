"""Tune and fit the canonical methods on one training set."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from dgapp.analysis.association import Nuisance, correlation_ratio
from dgapp.analysis.canonical.grid import Grid
from dgapp.analysis.canonical.problem import TwoSides
from dgapp.analysis.folds import FOLDS
from dgapp.analysis.training import Training, choose
from dgapp.core.arrays import Floats
from dgapp.core.cohort import Cohort
from dgapp.core.methods import Method
from dgapp.core.monitor import Curve, Point
from dgapp.core.result import CanonicalModel, Tuning
from dgapp.core.study import Analysis

# The objective is flat at its top: at a violation of 1e-4 it changes by about 1e-8 a turn.
TUNING_TOLERANCE = 1e-4
FINAL_TOLERANCE = 1e-7


def fit(training: Training, methods: Sequence[Method]) -> dict[Method, CanonicalModel]:
    tuner, models = _Tuner(training), {}
    for method in methods:
        training.monitor.stage(f"{training.label}: {method.label}")
        models[method] = tuner.fit(Grid(training.analysis, method, len(training.cohort)))
    return models


def planned_effort(cohort: Cohort, analysis: Analysis, method: Method) -> int:
    """The calls of the solver that one method makes on one training set."""
    grid = Grid(analysis, method, len(cohort))
    return 1 + grid.tuned * FOLDS * len(grid.guidance)


class _Tuner:
    def __init__(self, training: Training) -> None:
        self._training, self._sides = training, TwoSides(training.split)

    @cached_property
    def _inner(self) -> list[TwoSides]:
        return [TwoSides(split) for split in self._training.inner_splits]

    def fit(self, grid: Grid) -> CanonicalModel:
        training, sides = self._training, self._sides
        g, s, tuning = 0, 0, None
        if grid.tuned:
            scores = np.array([self._scores(grid, k) for k in range(FOLDS)])
            g, s = choose(scores, np.ones(scores.shape[1:], bool), not grid.analysis.as_published)
            tuning = Tuning(grid.guidance, grid.sparsity, scores.mean(axis=0))

        points: list[Point] = []
        watch = training.watch("chosen model", FINAL_TOLERANCE, points)
        pair = sides.solve(grid, grid.guidance[g], grid.sparsity[[s]], FINAL_TOLERANCE, watch)
        training.monitor.advance()
        # The paper scales the other side to length one, and does not divide by n.
        lengths = np.linalg.norm(pair.v), np.linalg.norm(pair.u)
        known = all(lengths) and not grid.method.is_pma
        lambdas = sides.n * sides.largest * grid.sparsity[s] / lengths if known else None

        weights = sides.standardised(pair.u[:, 0], pair.v[:, 0], grid.method.guided)
        train, test = (
            np.column_stack([side @ w for side, w in zip(part, weights, strict=True)])
            for part in (sides.train, sides.test)
        )
        return CanonicalModel(
            sides.by_block(*weights),
            training.split.in_cohort_order(train, test),
            grid.sparsity[s],
            grid.guidance[g],
            grid.shrinkage,
            lambdas,
            bool(pair.converged[0]),
            Curve(training.label, FINAL_TOLERANCE, tuple(points)),
            tuning,
        )

    def _scores(self, grid: Grid, k: int) -> Floats:
        """(guidance, sparsity) on one inner fold.

        On r alone, tuning would switch the guidance off. DSCCA is scored on r times both etas.
        """
        training, sides, rows = self._training, self._inner[k], []
        nuisance = Nuisance(training.cohort.design()[sides.split.test])
        groups = training.cohort.diagnosis[sides.split.test]
        for guidance in grid.guidance:
            watch = training.watch(
                f"inner fold {k + 1}, guidance {guidance[0]:.3g}", TUNING_TOLERANCE
            )
            pairs = sides.solve(grid, guidance, grid.sparsity, TUNING_TOLERANCE, watch)
            training.unconverged += int(np.count_nonzero(~pairs.converged))
            xu, yv = sides.test[0] @ pairs.u, sides.test[1] @ pairs.v
            score = (nuisance.directions(xu) * nuisance.directions(yv)).sum(axis=0)
            if grid.method.guided and not grid.analysis.as_published:
                score *= correlation_ratio(xu, groups) * correlation_ratio(yv, groups)
            rows.append(score)
            training.monitor.advance()
        return np.array(rows)
