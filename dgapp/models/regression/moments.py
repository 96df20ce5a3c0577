"""The inner folds of a large cohort, from sums and products that are taken once.

If it only adjusts and standardises, preparation is a linear map of the raw features and the
covariates. Each inner training set's map, and all that the solver needs, then follow from
the moments of its four folds, and no pass over its people is needed.
"""

from collections.abc import Sequence

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.models.regression.problems import Problem
from dgapp.prepare.adjust import Adjust
from dgapp.prepare.pipeline import needed_steps
from dgapp.prepare.standardise import Standardise
from dgapp.solvers.quadratic import Scatter
from dgapp.stats.least_squares import ROUNDING

MANY_PEOPLE = 2_000  # with fewer, the solver takes most of the time anyway
_NOTHING = 1e-12  # a sum of squares this small, relative to what it came from, is rounding error


def applies(cohort: Cohort, problem: Problem) -> bool:
    """Return whether the cohort is large, and needs no step besides the two that are linear."""
    steps = {step for block in cohort.blocks for step in needed_steps(cohort, block)}
    return len(cohort) >= max(MANY_PEOPLE, 10 * problem.shape[1]) and steps <= {Adjust, Standardise}


class Fold:
    """For each task, its people's features and then all covariates, and their moments by group."""

    def __init__(self, problem: Problem, cohort: Cohort, rows: Ints, typical: Ints) -> None:
        """Measure values from the median of some `typical` people, to keep their precision."""
        self.rows = rows[np.argsort(cohort.diagnosis[rows], kind="stable")]
        self.counts = np.bincount(cohort.diagnosis[rows], minlength=len(cohort.groups))
        raw = [cohort.design(), *(block.values for block in cohort.blocks)]
        origins = [np.median(values[typical], axis=0, keepdims=True) for values in raw]
        design, *blocks = (v.take(self.rows, axis=0) - o for v, o in zip(raw, origins, strict=True))
        self.origins = np.vstack(problem.stack(origins[1:]))
        self.columns = [np.hstack([x, design]) for x in problem.stack(blocks)]
        parts = [np.split(task, np.cumsum(self.counts)[:-1]) for task in self.columns]
        self.sums = np.array([[np.ones(len(own)) @ own for own in task] for task in parts])
        self.products = np.array([[own.T @ own for own in task] for task in parts])


class MomentDesign:
    """What `RowDesign` is for the split that holds out one of the folds."""

    def __init__(self, problem: Problem, cohort: Cohort, folds: Sequence[Fold], held: int) -> None:
        self._held, self._others = folds[held], [*folds[:held], *folds[held + 1 :]]
        self.train, self.test = np.hstack([fold.rows for fold in self._others]), self._held.rows
        counts, sums, products = (
            np.sum([getattr(fold, name) for fold in self._others], axis=0)
            for name in ("counts", "sums", "products")
        )
        n, sizes = len(self.train), counts[:, None, None]
        by_group = products - sums[..., None] * sums[..., None, :] / np.maximum(sizes, 1)
        means, raw = sums.sum(axis=1)[:, None] / n, products.sum(axis=1)
        total, floors = raw / n - means.mT * means, _NOTHING * raw.diagonal(axis1=1, axis2=2)

        self._map = _adjustment(problem, cohort, by_group.sum(axis=1), floors)
        variances = np.einsum("mij,mij->mj", self._map, total @ self._map)
        rounding = floors[:, : problem.shape[1]] / n + (ROUNDING * self._held.origins) ** 2
        self._map /= np.sqrt(np.where(variances > rounding, variances, np.inf))[:, None, :]
        self._centres = means @ self._map
        within = (sizes * by_group).sum(axis=1) / n**2
        self.scatter = Scatter(*(self._map.mT @ each @ self._map for each in (total, within)))

    def products(self, centred: Floats) -> Floats:
        parts = np.split(centred, np.cumsum([len(fold.rows) for fold in self._others])[:-1])
        raw = [[y @ x for x in fold.columns] for y, fold in zip(parts, self._others, strict=True)]
        return np.einsum("mi,mij->mj", np.sum(raw, axis=0), self._map)

    def held_out(self, weights: Floats) -> Floats:
        pairs = zip(self._held.columns, self._map @ weights, strict=True)
        return sum((x @ w for x, w in pairs), -(self._centres @ weights).sum(axis=0))


def _adjustment(problem: Problem, cohort: Cohort, within: Floats, floors: Floats) -> Floats:
    """Return the linear map from features and covariates to adjusted features."""
    tasks, size = problem.shape
    linear = np.tile(np.eye(within.shape[1], size), (tasks, 1, 1))
    names = [c.name for c in cohort.confounds for _ in range(len(c.levels) or 1)]
    for block, (task, rows) in problem.places.items():
        own = size + np.flatnonzero([name in cohort.blocks[block].covariates for name in names])
        own = own[within[task, own, own] > floors[task, own]]
        lengths = np.sqrt(within[task, own, own])
        scales = np.outer(lengths, lengths)
        correlations = within[task][np.ix_(own, own)] / scales
        inverse = np.linalg.pinv(correlations, rtol=ROUNDING, hermitian=True) / scales
        linear[task][np.ix_(own, rows)] = -inverse @ within[task][np.ix_(own, rows)]
    return linear
