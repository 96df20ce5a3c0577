"""Choose one regression problem's settings on the inner folds, and solve it with them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from dgapp.core.arrays import Floats, Mask
from dgapp.core.monitor import Curve, Point
from dgapp.crossval.fitted import Solve, Tuning
from dgapp.crossval.folds import FOLDS
from dgapp.crossval.training import Training, choose
from dgapp.models.regression import moments
from dgapp.models.regression.grid import MAX_REGIONS, Grid
from dgapp.models.regression.problems import (
    Design,
    LeastSquares,
    Problem,
    RowDesign,
    solve_together,
)
from dgapp.solvers.group_lasso import TOLERANCE
from dgapp.stats.association import correlation_ratio
from dgapp.stats.least_squares import Nuisance

FINAL_TOLERANCE = 1e-9  # for the weights that are reported
Pose = Callable[[Design, Floats], LeastSquares]  # makes the regression of a target on a design


def effort(problem: Problem) -> int:
    """Return the progress that one call of the solver counts for."""
    return problem.shape[0] * problem.shape[1]


class Tuner:
    """For several targets at once, each with settings of its own, as permutations need."""

    def __init__(
        self, training: Training, problem: Problem, targets: Sequence[Floats], pose: Pose
    ) -> None:
        self.training, self.problem, self._targets, self._pose = training, problem, targets, pose
        self.regressions = self._on(RowDesign(problem, training.split))
        self._blocks = tuple(training.cohort.blocks[block].name for block in problem.places)
        # A guided method's grid includes its baseline's, whose r and eta are so found once.
        self._validation: dict[tuple[int, float], Floats] = {}

    def _on(self, design: Design) -> list[LeastSquares]:
        return [self._pose(design, target) for target in self._targets]

    @cached_property
    def _inner(self) -> list[tuple[list[LeastSquares], Nuisance]]:
        design = self.training.cohort.design
        return [(self._on(each), Nuisance(design(each.test))) for each in self._inner_designs()]

    def _inner_designs(self) -> Iterator[Design]:
        training, problem, cohort = self.training, self.problem, self.training.cohort
        if moments.applies(cohort, problem):
            folds = [moments.Fold(problem, training.split, rows) for rows in training.inner_tests]
            yield from (moments.MomentDesign(folds, k) for k in range(FOLDS))
            return
        for split in training.inner_splits:
            training.monitor.check()
            yield RowDesign(problem, split)

    def fit(self, grid: Grid) -> list[tuple[Floats, Solve]]:
        if not grid.tuned:
            return [self._final(each, grid, None, (0, 0)) for each in self.regressions]
        tuned = zip(self.regressions, self._scores(grid), self._allowed(grid), strict=True)
        return [
            self._final(each, grid, scores, choose(scores, allowed, grid.slack))
            for each, scores, allowed in tuned
        ]

    def _final(
        self, regression: LeastSquares, grid: Grid, scores: Floats | None, chosen: tuple[int, int]
    ) -> tuple[Floats, Solve]:
        guidance = grid.guidance(regression.n)
        (g, s), points = chosen, list[Point]()
        lambda_max = regression.lambda_max(guidance[g])
        sparsity = grid.sparsity(regression.n, lambda_max)
        watch = self.training.watch("chosen model", FINAL_TOLERANCE, points)
        path = [sparsity[[s]]]
        (found,) = solve_together([regression], guidance[g], path, FINAL_TOLERANCE, watch)
        lambda1 = regression.n * sparsity[s] * lambda_max
        self.training.monitor.advance(effort(self.problem))
        return found.weights, Solve(
            self._blocks,
            (float(sparsity[s]),),
            (float(guidance[g]),),
            (float(lambda1), float(guidance[g] / (2 * regression.n))),
            converged=bool(found.converged[0]),
            curve=Curve(self.training.label, FINAL_TOLERANCE, tuple(points)),
            tuning=None if scores is None else Tuning(guidance, sparsity, scores.mean(0), chosen),
        )

    def _scores(self, grid: Grid) -> Floats:
        """Return the tuning scores, as (targets, inner folds, guidance, sparsity).

        On r alone, tuning would switch the guidance off. Guided methods are scored on r times eta,
        which also asks that the prediction differ between diagnoses.
        """
        scores = np.full((len(self._targets), FOLDS, *grid.shape), np.nan)
        self.training.show_scores(scores[0])
        with_eta = grid.guided and not grid.analysis.as_published
        for k, (inner, _) in enumerate(self._inner):
            for g, guidance in enumerate(grid.guidance(inner[0].n)):
                if (k, guidance) not in self._validation:
                    self._validation[k, guidance] = self._validated(grid, k, guidance)
                r, eta = self._validation[k, guidance]
                scores[:, k, g] = r * eta if with_eta else r
                self.training.monitor.advance(effort(self.problem))
        return scores

    def _validated(self, grid: Grid, k: int, guidance: float) -> Floats:
        """Return r and eta on one inner fold, each as (targets, sparsity)."""
        inner, nuisance = self._inner[k]
        design, paths = inner[0].design, self._paths(inner, grid, guidance, f"inner fold {k + 1}")
        solved = zip(inner, paths, strict=True)
        weights = [each.rescaled(each.completed(path, guidance)) for each, path in solved]
        predictions = design.held_out(np.concatenate(weights, axis=2))
        eta = correlation_ratio(predictions, self.training.cohort.diagnosis[design.test])
        targets = nuisance.directions(np.column_stack([y[design.test] for y in self._targets]))
        directions = nuisance.directions(predictions).reshape(*targets.shape, -1)
        return np.array([np.einsum("it,its->ts", targets, directions), eta.reshape(len(inner), -1)])

    def _allowed(self, grid: Grid) -> Mask:
        """Return the settings that keep within the cap on regions, on all training rows."""
        allowed = np.ones((len(self._targets), *grid.shape), dtype=bool)
        if cap := grid.analysis[MAX_REGIONS]:
            for g, guidance in enumerate(grid.guidance(self.regressions[0].n)):
                paths = self._paths(self.regressions, grid, guidance, "counting regions")
                allowed[:, g] = [self.problem.count_regions(path) <= cap for path in paths]
        return allowed

    def _paths(
        self, regressions: Sequence[LeastSquares], grid: Grid, guidance: float, purpose: str
    ) -> list[Floats]:
        watch = self.training.watch(f"{purpose}, guidance {guidance:.3g}", TOLERANCE)
        sparsities = [grid.sparsity(each.n, each.lambda_max(guidance)) for each in regressions]
        found = solve_together(regressions, guidance, sparsities, TOLERANCE, watch)
        self.training.unconverged += sum(int(np.count_nonzero(~each.converged)) for each in found)
        return [each.weights for each in found]
