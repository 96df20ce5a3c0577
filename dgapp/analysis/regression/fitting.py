"""Tune and fit regression methods on one training set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from dgapp.analysis.association import Nuisance, correlation_ratio
from dgapp.analysis.folds import FOLDS
from dgapp.analysis.regression.grid import Grid
from dgapp.analysis.regression.problems import Problem, Regression, problems
from dgapp.analysis.training import Training, choose
from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.methods import Method
from dgapp.core.monitor import Curve, Point
from dgapp.core.result import RegressionModel, Solve, Tuning
from dgapp.core.study import Analysis
from dgapp.solvers.group_lasso import TOLERANCE

FINAL_TOLERANCE = 1e-9  # for the weights that are reported


@dataclass(frozen=True, eq=False)
class Fit:
    """A model with its predictions for everyone, as (people, predictors)."""

    model: RegressionModel
    predictions: Floats


def fit(training: Training, methods: Sequence[Method]) -> dict[Method, Fit]:
    fits = {}
    for layout in dict.fromkeys(method.layout for method in methods):
        tuners = [Tuner(training, problem) for problem in problems(training.cohort, layout)]
        for method in methods:
            if method.layout is layout:
                training.monitor.stage(f"{training.label}: {method.label}")
                fits[method] = _fit(training, Grid(training.analysis, method), tuners)
    return fits


def _fit(training: Training, grid: Grid, tuners: Sequence["Tuner"]) -> Fit:
    weights, slopes, solves, train, test = [], [], [], [], []
    for tuner in tuners:
        w, solve = tuner.fit(grid)
        regression = tuner.regression
        weights += tuner.problem.unstack(w[:, :, 0])
        slopes.append(regression.slopes(w)[:, 0])
        solves.append(solve)
        train.append(regression.predict(regression.x_train, w)[:, :, 0].T)
        test.append(regression.predict(regression.x_test, w)[:, :, 0].T)
    split, intercept = training.split, regression.mean
    blend = best_blend(np.hstack(train), training.cohort.y[split.train] - intercept)
    score = np.hstack(train).mean(axis=1)
    loadings = tuple(split.loadings(block, score) for block in range(len(weights)))
    model = RegressionModel(
        tuple(weights), loadings, intercept, np.concatenate(slopes), blend, tuple(solves)
    )
    return Fit(model, intercept + split.in_cohort_order(np.hstack(train), np.hstack(test)))


class Tuner:
    """Chooses one problem's settings on the inner folds, then solves it on all training rows."""

    def __init__(self, training: Training, problem: Problem) -> None:
        self.training, self.problem = training, problem
        self._rescale = not training.analysis.as_published
        self.regression = Regression(problem, training.split, self._rescale)
        self._blocks = tuple(training.cohort.blocks[block].name for block in problem.places)
        # A guided method's grid includes its baseline's, whose predictions are so made once.
        self._validation: dict[tuple[int, float], Floats] = {}

    @cached_property
    def _inner(self) -> list[Regression]:
        return [Regression(self.problem, s, self._rescale) for s in self.training.inner_splits]

    def fit(self, grid: Grid) -> tuple[Floats, Solve]:
        regression, monitor = self.regression, self.training.monitor
        guidance = grid.guidance(regression.n)
        sparsity = grid.sparsity(regression.n, regression.lambda_max)
        g, s, tuning = 0, 0, None
        if grid.tuned:
            scores = self.scores(grid)
            g, s = choose(scores, self._allowed(grid), not grid.analysis.as_published)
            tuning = Tuning(guidance, sparsity, scores.mean(axis=0), (g, s))

        points: list[Point] = []
        watch = self.training.watch("chosen model", FINAL_TOLERANCE, points)
        solution = regression.solve(guidance[g], sparsity[[s]], FINAL_TOLERANCE, watch)
        monitor.advance(effort(self.problem))
        return solution.weights, Solve(
            self._blocks,
            float(sparsity[s]),
            float(guidance[g]),
            lambda1=float(regression.n * sparsity[s] * regression.lambda_max),
            lambda2=float(guidance[g] / (2 * regression.n)),
            converged=bool(solution.converged[0]),
            curve=Curve(self.training.label, FINAL_TOLERANCE, tuple(points)),
            tuning=tuning,
        )

    def scores(self, grid: Grid) -> Floats:
        """(inner folds, guidance, sparsity).

        On r alone, tuning would switch the guidance off. Guided methods are scored on r times eta,
        which also asks that the prediction differ between diagnoses.
        """
        cohort = self.training.cohort
        scores = np.empty((FOLDS, *grid.shape))
        for k, (split, inner) in enumerate(
            zip(self.training.inner_splits, self._inner, strict=True)
        ):
            nuisance = Nuisance(cohort.design()[split.test])
            for g, guidance in enumerate(grid.guidance(inner.n)):
                if (k, guidance) not in self._validation:
                    weights = self._path(inner, grid, guidance, f"inner fold {k + 1}")
                    self._validation[k, guidance] = inner.predict(inner.x_test, weights).mean(0)
                predictions = self._validation[k, guidance]
                scores[k, g] = nuisance.correlation(predictions, cohort.y[split.test])
                if grid.method.guided and not grid.analysis.as_published:
                    scores[k, g] *= correlation_ratio(predictions, cohort.diagnosis[split.test])
                self.training.monitor.advance(effort(self.problem))
        return scores

    def _allowed(self, grid: Grid) -> Mask:
        """The settings that keep no more regions than the user's cap, on all training rows."""
        cap = grid.analysis.max_regions
        if cap is None:
            return np.ones(grid.shape, dtype=bool)
        paths = [
            self._path(self.regression, grid, guidance, "counting regions")
            for guidance in grid.guidance(self.regression.n)
        ]
        return np.array([self.problem.count_regions(path) <= cap for path in paths])

    def _path(self, regression: Regression, grid: Grid, guidance: float, purpose: str) -> Floats:
        watch = self.training.watch(f"{purpose}, guidance {guidance:.3g}", TOLERANCE)
        sparsity = grid.sparsity(regression.n, regression.lambda_max)
        solution = regression.solve(guidance, sparsity, TOLERANCE, watch)
        self.training.unconverged += int(np.count_nonzero(~solution.converged))
        return solution.weights


def effort(problem: Problem) -> int:
    """The progress that one call of the solver counts for."""
    return problem.shape[0] * problem.shape[1]


def planned_effort(cohort: Cohort, analysis: Analysis, method: Method) -> int:
    """The progress that one method makes on one training set."""
    grid = Grid(analysis, method)
    calls = 1 + grid.tuned * FOLDS * grid.shape[0]
    return calls * sum(map(effort, problems(cohort, grid.method.layout)))


def best_blend(predictions: Floats, target: Floats) -> Floats:
    """W-All: the shares, in tenths that sum to one, with the least squared error."""
    shares = _simplex(predictions.shape[1])
    errors = ((shares @ (predictions.T @ predictions)) * shares).sum(axis=1)
    return shares[np.argmin(errors - 2 * shares @ (target @ predictions))]


@cache
def _simplex(parts: int) -> Floats:
    """Every way to share out ten tenths: place parts - 1 dividers among them."""
    slots = 10 + parts - 1
    dividers = np.array([(-1, *inner, slots) for inner in combinations(range(slots), parts - 1)])
    return (np.diff(dividers) - 1) / 10
