"""Tune and fit regression methods on one training set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from dgapp.analysis.folds import FOLDS
from dgapp.analysis.regression.grid import Grid
from dgapp.analysis.regression.problems import problems
from dgapp.analysis.regression.tuning import Tuner, effort
from dgapp.analysis.training import Training
from dgapp.core.arrays import Floats
from dgapp.core.cohort import Cohort
from dgapp.core.methods import Method
from dgapp.core.result import RegressionModel
from dgapp.core.study import Analysis


@dataclass(frozen=True, eq=False)
class Fit:
    """A model with its predictions for everyone, as (people, predictors)."""

    model: RegressionModel
    predictions: Floats


def fit(training: Training, methods: Sequence[Method]) -> dict[Method, Fit]:
    fits, cohort = {}, training.cohort
    for layout in dict.fromkeys(method.layout for method in methods):
        tuners = [Tuner(training, problem, [cohort.y]) for problem in problems(cohort, layout)]
        for method in methods:
            if method.layout is layout:
                training.monitor.stage(f"{training.label}: {method.label}")
                (fits[method],) = _fit(training, method, tuners)
    return fits


def fit_targets(training: Training, method: Method, targets: Sequence[Floats]) -> list[Fit]:
    own = problems(training.cohort, method.layout)
    return list(_fit(training, method, [Tuner(training, problem, targets) for problem in own]))


def _fit(training: Training, method: Method, tuners: Sequence[Tuner]) -> Iterator[Fit]:
    """For each of the tuners' targets."""
    split, found = training.split, [tuner.fit(Grid(training.analysis, method)) for tuner in tuners]
    for t, solved in enumerate(zip(*found, strict=True)):
        weights, slopes, train, test = [], [], [], []
        for tuner, (w, _) in zip(tuners, solved, strict=True):
            regression = tuner.regressions[t]
            weights += tuner.problem.unstack(w[:, :, 0])
            slopes.append(regression.slopes(w)[:, 0])
            train += tuner.problem.scores(split.x_train, regression.rescaled(w))
            test += tuner.problem.scores(split.x_test, regression.rescaled(w))
        intercept, score = regression.mean, np.hstack(train).mean(axis=1)
        model = RegressionModel(
            tuple(weights),
            tuple(split.loadings(block, score) for block in range(len(weights))),
            intercept,
            np.concatenate(slopes),
            best_blend(np.hstack(train), regression.target[split.train] - intercept),
            tuple(solve for _, solve in solved),
        )
        yield Fit(model, intercept + split.in_cohort_order(np.hstack(train), np.hstack(test)))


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
