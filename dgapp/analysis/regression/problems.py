"""How each regression method lays a cohort's blocks out for the solver."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dgapp.analysis.preprocessing import Split
from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.methods import Layout
from dgapp.core.monitor import Point
from dgapp.solvers import group_lasso
from dgapp.solvers.quadratic import Scatter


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

    def stack(self, blocks: Sequence[Floats]) -> Floats:
        """(tasks, people, rows), with zeros where a block lacks a region."""
        x = np.zeros((self.shape[0], len(blocks[0]), self.shape[1]))
        for block, (task, rows) in self.places.items():
            x[task][:, rows] = blocks[block]
        return x

    def unstack(self, weights: Floats) -> list[Floats]:
        return [weights[task, rows] for task, rows in self.places.values()]

    def count_regions(self, weights: Floats) -> Ints:
        """How many regions each fit keeps, for weights of shape (tasks, rows, fits)."""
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


class Regression:
    """A problem on one split. Its matrices are built once, for all settings and methods."""

    def __init__(self, problem: Problem, split: Split, rescale: bool) -> None:
        self.x_train, self.x_test = problem.stack(split.x_train), problem.stack(split.x_test)
        target = split.cohort.y[split.train]
        self.n, self.mean = len(target), float(target.mean())
        self._centred = target - self.mean
        if np.ptp(target) == 0:
            self._centred[:] = 0  # or the mean's rounding error would be fitted
        self._b = self._centred @ self.x_train / self.n
        self._scatter = Scatter(self.x_train, split.diagnosis)
        self._rescale = rescale
        self.lambda_max = group_lasso.lambda_max(self._b) or 1.0

    def solve(
        self, guidance: float, sparsity: Floats, tolerance: float, watch: Callable[[Point], None]
    ) -> group_lasso.Solution:
        quadratic = self._scatter.quadratic(guidance)
        return group_lasso.solve(quadratic, self._b, sparsity * self.lambda_max, tolerance, watch)

    def slopes(self, weights: Floats) -> Floats:
        """(tasks, fits): the least-squares factors that undo the penalties' shrinkage."""
        scores = self.x_train @ weights
        squares = (scores**2).sum(axis=1)
        if not self._rescale:
            return np.ones_like(squares)
        return self._centred @ scores / np.where(squares > 0, squares, np.inf)

    def predict(self, x: Floats, weights: Floats) -> Floats:
        """(tasks, people, fits), without the intercept."""
        return x @ (weights * self.slopes(weights)[:, None, :])
