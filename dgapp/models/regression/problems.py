"""How each regression method lays a cohort's blocks out for the solver."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import reduce
from typing import Protocol

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.monitor import Point
from dgapp.prepare.pipeline import Split
from dgapp.solvers import group_lasso
from dgapp.solvers.quadratic import Scatter


class Layout(Enum):
    """How a method treats several blocks."""

    SINGLE = "separately"
    CONCATENATED = "pooled"
    JOINT = "together"


@dataclass(frozen=True, eq=False)
class Problem:
    """One optimisation problem. Each of its tasks gives one prediction of the target.

    `places` maps a block's number to its task, and to the row that each of its features takes.
    `regions` numbers the region that each row stands for.
    """

    places: dict[int, tuple[int, Ints]]
    regions: Ints

    @property
    def shape(self) -> tuple[int, int]:
        return 1 + max(task for task, _ in self.places.values()), len(self.regions)

    def stack(self, blocks: Sequence[Floats]) -> list[Floats]:
        """Return each task's matrix of people by rows, with zeros where it lacks a region."""
        tasks, size = self.shape
        x = [np.zeros((len(blocks[0]), size)) for _ in range(tasks)]
        for block, (task, rows) in self.places.items():
            if np.array_equal(rows, np.arange(size)):
                x[task] = blocks[block]
            else:
                x[task][:, rows] = blocks[block]
        return x

    def scores(self, blocks: Sequence[Floats], weights: Floats) -> list[Floats]:
        """Return each task's scores, as people by fits."""
        return [x @ w for x, w in zip(self.stack(blocks), weights, strict=True)]

    def unstack(self, weights: Floats) -> list[Floats]:
        return [weights[task, rows] for task, rows in self.places.values()]

    def count_regions(self, weights: Floats) -> Ints:
        """Return how many regions each fit keeps, for weights of (tasks, rows, fits)."""
        return np.array(
            [len(np.unique(self.regions[kept])) for kept in group_lasso.row_norms(weights).T > 0]
        )


def problems(cohort: Cohort, layout: Layout) -> list[Problem]:
    numbers: dict[str, int] = {}
    regions = [
        np.array([numbers.setdefault(feature.key, len(numbers)) for feature in block.features])
        for block in cohort.blocks
    ]
    if layout is Layout.SINGLE:
        return [Problem({b: (0, np.arange(len(rows)))}, rows) for b, rows in enumerate(regions)]
    if layout is Layout.JOINT:
        return [Problem(dict(enumerate(enumerate(regions))), np.arange(len(numbers)))]
    ends = np.cumsum([len(rows) for rows in regions])
    pieces = np.split(np.arange(ends[-1]), ends[:-1])
    return [Problem({b: (0, rows) for b, rows in enumerate(pieces)}, np.concatenate(regions))]


class Design(Protocol):
    """A problem's preprocessed features, on one split of the people."""

    train: Ints
    test: Ints
    scatter: Scatter

    def products(self, centred: Floats) -> Floats:
        """Return X'y as (tasks, rows), for a centred y of the training people."""

    def held_out(self, weights: Floats) -> Floats:
        """Return Xw, summed over the tasks, as (test people, fits)."""


class RowDesign:
    def __init__(self, problem: Problem, split: Split) -> None:
        self._problem, self._split, self.train, self.test = problem, split, split.train, split.test
        self.scatter = Scatter.of(problem.stack(split.x_train), split.diagnosis)

    def products(self, centred: Floats) -> Floats:
        return np.vstack(self._problem.stack([centred[None] @ x for x in self._split.x_train]))

    def held_out(self, weights: Floats) -> Floats:
        return reduce(np.add, self._problem.scores(self._split.x_test, weights))


class LeastSquares:
    """A target on a design, whose matrices all settings, methods and targets share."""

    def __init__(self, design: Design, rescale: bool, target: Floats) -> None:
        """`target` has a value for everyone in the cohort."""
        self.design, self.target, self._rescale = design, target, rescale
        own = target[design.train]
        self.n, self.mean = len(own), float(own.mean())
        # For a constant target, the mean's rounding error must not be fitted.
        self.b = design.products(own - self.mean if np.ptp(own) else np.zeros(self.n)) / self.n
        self.lambda_max = group_lasso.lambda_max(self.b) or 1.0

    def slopes(self, weights: Floats) -> Floats:
        """Return the least-squares factors that undo the shrinkage, as (tasks, fits)."""
        variances = self.design.scatter.variances(weights)
        if not self._rescale:
            return np.ones_like(variances)
        covariances = np.einsum("mj,mjk->mk", self.b, weights)
        return covariances / np.where(variances > 0, variances, np.inf)

    def rescaled(self, weights: Floats) -> Floats:
        """Return the weights times their slopes, which are those that predict."""
        return weights * self.slopes(weights)[:, None, :]


def solve_together(
    regressions: Sequence[LeastSquares],
    guidance: float,
    sparsities: Sequence[Floats],
    tolerance: float,
    watch: Callable[[Point], None],
) -> list[group_lasso.Solution]:
    """Solve regressions that share a design, and have equally many sparsities, in one batch."""
    quadratic = regressions[0].design.scatter.quadratic(guidance)
    b = np.stack([each.b for each in regressions], axis=2).repeat(len(sparsities[0]), axis=2)
    penalties = [s * each.lambda_max for s, each in zip(sparsities, regressions, strict=True)]
    found = group_lasso.solve(quadratic, b, np.concatenate(penalties), tolerance, watch)
    parts = (np.split(a, len(regressions), axis=-1) for a in (found.weights, found.converged))
    return [group_lasso.Solution(*pair) for pair in zip(*parts, strict=True)]
