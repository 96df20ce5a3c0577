"""Tune and fit regression methods on one training set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from dgapp.analysis.association import Nuisance, correlation_ratio
from dgapp.analysis.folds import FOLDS, assign_folds
from dgapp.analysis.grid import Grid
from dgapp.analysis.preprocessing import Split
from dgapp.analysis.problems import Problem, Regression, problems
from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.methods import Method
from dgapp.core.monitor import Curve, Monitor, Point
from dgapp.core.result import Model, Solve, Tuning
from dgapp.core.study import Analysis
from dgapp.solvers.group_lasso import TOLERANCE

FINAL_TOLERANCE = 1e-9  # for the weights that are reported
# Models with one feature score alike at every setting. The plainest wins, not a rounding error.
TIE = 1e-7


@dataclass(frozen=True, eq=False)
class Fit:
    """A model with its predictions, as (people, predictors), for the split's two parts."""

    model: Model
    train: Floats
    test: Floats


class Trainer:
    """Fits methods to the `train` rows, sharing inner folds and matrices between them."""

    def __init__(
        self,
        cohort: Cohort,
        analysis: Analysis,
        train: Ints,
        test: Ints,
        rng: np.random.Generator,
        monitor: Monitor,
        label: str,
    ) -> None:
        self.cohort, self.analysis, self.monitor, self.label = cohort, analysis, monitor, label
        self.split = Split(cohort, train, test)
        self._inner_folds = assign_folds(cohort.diagnosis[train], rng)
        self.unconverged = 0  # among the fits made for tuning

    @cached_property
    def inner_splits(self) -> list[Split]:
        rows, folds = self.split.train, self._inner_folds
        return [Split(self.cohort, rows[folds != k], rows[folds == k]) for k in range(FOLDS)]

    def fit(self, methods: Sequence[Method]) -> dict[Method, Fit]:
        fits = {}
        for layout in dict.fromkeys(method.layout for method in methods):
            tuners = [Tuner(self, problem) for problem in problems(self.cohort, layout)]
            for method in methods:
                if method.layout is layout:
                    self.monitor.stage(f"{self.label}: {method.label}")
                    fits[method] = self._fit(method, tuners)
        return fits

    def _fit(self, method: Method, tuners: Sequence["Tuner"]) -> Fit:
        weights, slopes, solves, train, test = [], [], [], [], []
        for tuner in tuners:
            w, solve = tuner.fit(Grid(self.analysis, method))
            regression = tuner.regression
            weights += tuner.problem.unstack(w[:, :, 0])
            slopes.append(regression.slopes(w)[:, 0])
            solves.append(solve)
            train.append(regression.predict(regression.x_train, w)[:, :, 0].T)
            test.append(regression.predict(regression.x_test, w)[:, :, 0].T)
        intercept = float(self.split.target.mean())
        blend = best_blend(np.hstack(train), self.split.target - intercept)
        model = Model(tuple(weights), intercept, np.concatenate(slopes), blend, tuple(solves))
        return Fit(model, intercept + np.hstack(train), intercept + np.hstack(test))


class Tuner:
    """Chooses one problem's settings on the inner folds, then solves it on all training rows."""

    def __init__(self, trainer: Trainer, problem: Problem) -> None:
        self.trainer, self.problem = trainer, problem
        self._rescale = not trainer.analysis.as_published
        self.regression = Regression(problem, trainer.split, self._rescale)
        self._blocks = tuple(trainer.cohort.blocks[block].name for block in problem.places)
        # A guided method's grid includes its baseline's, whose predictions are so made once.
        self._validation: dict[tuple[int, float], Floats] = {}

    @cached_property
    def _inner(self) -> list[Regression]:
        return [Regression(self.problem, s, self._rescale) for s in self.trainer.inner_splits]

    def fit(self, grid: Grid) -> tuple[Floats, Solve]:
        regression, monitor = self.regression, self.trainer.monitor
        guidance = grid.guidance(regression.n)
        sparsity = grid.sparsity(regression.n, regression.lambda_max)
        g, s, tuning = 0, 0, None
        if grid.tuned:
            scores = self.scores(grid)
            g, s = choose(scores, self._allowed(grid), not grid.analysis.as_published)
            tuning = Tuning(guidance, sparsity, scores.mean(axis=0))

        points: list[Point] = []

        def watch(point: Point) -> None:
            points.append(point)
            monitor.add_point(point)

        monitor.begin_curve(f"{self.trainer.label}: chosen model", FINAL_TOLERANCE)
        solution = regression.solve(guidance[g], sparsity[[s]], FINAL_TOLERANCE, watch)
        monitor.advance(effort(self.problem))
        return solution.weights, Solve(
            self._blocks,
            float(sparsity[s]),
            float(guidance[g]),
            lambda1=float(regression.n * sparsity[s] * regression.lambda_max),
            lambda2=float(guidance[g] / (2 * regression.n)),
            converged=bool(solution.converged[0]),
            curve=Curve(self.trainer.label, FINAL_TOLERANCE, tuple(points)),
            tuning=tuning,
        )

    def scores(self, grid: Grid) -> Floats:
        """(inner folds, guidance, sparsity).

        On r alone, tuning would switch the guidance off. Guided methods are scored on r times eta,
        which also asks that the prediction differ between diagnoses.
        """
        cohort = self.trainer.cohort
        scores = np.empty((FOLDS, *grid.shape))
        for k, (split, inner) in enumerate(
            zip(self.trainer.inner_splits, self._inner, strict=True)
        ):
            nuisance = Nuisance(cohort.design()[split.test])
            for g, guidance in enumerate(grid.guidance(inner.n)):
                if (k, guidance) not in self._validation:
                    weights = self._path(inner, grid, guidance, f"inner fold {k + 1}")
                    self._validation[k, guidance] = inner.predict(inner.x_test, weights).mean(0)
                predictions = self._validation[k, guidance]
                scores[k, g] = nuisance.correlation(predictions, cohort.target[split.test])
                if grid.method.guided and not grid.analysis.as_published:
                    scores[k, g] *= correlation_ratio(predictions, cohort.diagnosis[split.test])
                self.trainer.monitor.advance(effort(self.problem))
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
        monitor = self.trainer.monitor
        monitor.begin_curve(f"{self.trainer.label}: {purpose}, guidance {guidance:.3g}", TOLERANCE)
        sparsity = grid.sparsity(regression.n, regression.lambda_max)
        solution = regression.solve(guidance, sparsity, TOLERANCE, monitor.add_point)
        self.trainer.unconverged += int(np.count_nonzero(~solution.converged))
        return solution.weights


def choose(scores: Floats, allowed: Mask, prefer_sparse: bool) -> tuple[int, int]:
    """The best guidance and, at it, the sparsest model within one standard error of the best.

    Looking across guidances too would let a sparser unguided model undo the guidance.
    """
    mean = np.where(allowed, scores.mean(axis=0), -np.inf)
    g, s = np.argwhere(mean >= mean.max() - TIE)[0]
    if prefer_sparse:
        error = scores[:, g, s].std(ddof=1) / np.sqrt(len(scores))
        s = np.argmax(mean[g] >= mean[g, s] - error - TIE)
    return int(g), int(s)


def effort(problem: Problem) -> int:
    """The progress that one call of the solver counts for."""
    return problem.shape[0] * problem.shape[1]


def planned_effort(cohort: Cohort, grid: Grid) -> int:
    """The progress that one method makes on one training set."""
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
