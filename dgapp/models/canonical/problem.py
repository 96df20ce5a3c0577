"""The two sides of one split, ready for the solvers."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import eigh

from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import SIDES
from dgapp.core.monitor import Point
from dgapp.models.canonical.grid import Grid
from dgapp.prepare.pipeline import Split
from dgapp.solvers import pma, sparse_cca
from dgapp.solvers.constraints import Constraints, Factor
from dgapp.solvers.sparse_cca import Pairs
from dgapp.stats.least_squares import ROUNDING, Covariates, unit_columns

SMALL = 100_000  # numbers in a side's matrix. Several guidances are then solved as one batch.


def merits(pairs: Pairs) -> Floats:
    """Return the objectives, with minus infinity for a fit that selected nothing."""
    return np.where(pairs.v.any(axis=1), pairs.objectives, -np.inf)


def best_start(merits: Floats) -> Ints:
    """Return the best index along the first axis. A later start must win by a clear margin."""
    return np.argmax(merits >= merits.max(axis=0) - 1e-6, axis=0)


def _leading_pair(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the first singular vectors, by way of the shorter side."""
    if len(matrix) > matrix.shape[1]:
        return _leading_pair(matrix.T)[::-1]
    last, gram = len(matrix) - 1, matrix @ matrix.T
    left = eigh(gram, subset_by_index=(last, last), check_finite=False, driver="evx")[1][:, 0]
    right = left @ matrix
    return left, right / (np.linalg.norm(right) or 1)


def _real(residuals: Floats, originals: Floats) -> Floats:
    """Return zeros for what is only rounding error, which must not be scaled up into an r."""
    return residuals * unit_columns(residuals, originals).any(axis=0)


class _Adjusted:
    """A side's residuals. Those of the features without gaps are only ever found summed."""

    def __init__(self, values: Floats, gaps: Mask, covariates: Covariates) -> None:
        self._values, self._covariates, self._gappy = values, covariates, np.any(gaps, axis=0)
        own = values[:, self._gappy]
        observed = np.where(gaps[:, self._gappy], np.nan, own)
        self._residuals = _real(covariates.observed_residuals(observed), own) if own.size else own

    def scores(self, weights: Floats) -> Floats:
        summed = self._values @ (weights * ~self._gappy[:, None])
        rest = self._residuals @ weights[self._gappy]
        return _real(self._covariates.residuals(summed), summed) + rest


class TwoSides:
    """Its matrices are built once, for all settings and methods.

    `rough` ones are in single precision, which is twice as quick and enough for a loose tolerance.
    """

    def __init__(self, split: Split, rough: bool) -> None:
        self.split, self.n = split, len(split.train)
        blocks = split.cohort.blocks
        self._members = [[b for b, block in enumerate(blocks) if block.side == s] for s in SIDES]
        self._test = [np.hstack([split.x_test[b] for b in side]) for side in self._members]
        self._gaps = [
            np.hstack([np.isnan(blocks[b].values[split.test]) for b in side])
            for side in self._members
        ]
        self._factors = x, y = [
            Factor.of([split.x_train[b] for b in side], split.group, rough)
            for side in self._members
        ]
        self._cross = x.values @ y.values.T
        self.largest = float(np.abs(self._cross).max())
        self._adjusted: dict[bool, list[_Adjusted]] = {}
        self._starts: dict[float, tuple[Floats, Floats]] = {}

    def trained(self, u: Floats, v: Floats) -> Floats:
        """Return the training people's two scores."""
        parts = [x @ w for x, w in zip(self.split.x_train, self.by_block(u, v), strict=True)]
        return np.column_stack([sum(parts[b] for b in side) for side in self._members])

    def starts(self, guidance: float) -> tuple[Floats, Floats]:
        """Return two starting u and v, leaning with the guidance towards what the groups share.

        The problem has local optima. The leading singular vectors find a link that is spread over
        many features, and miss one between two. The largest entry finds that.
        """
        if guidance not in self._starts:
            x, y = self._factors
            leaning = guidance * x.means @ y.means.T
            leaning += self._cross
            u, v = np.zeros((2, len(x.values))), np.zeros((2, len(y.values)))
            u[0], v[0] = _leading_pair(leaning)
            j, k = np.unravel_index(np.argmax(np.abs(leaning)), leaning.shape)
            u[1, j], v[1, k] = np.sign(leaning[j, k]), 1
            self._starts[guidance] = u, v
        return self._starts[guidance]

    def takes_guidances_together(self, grid: Grid) -> bool:
        """A wide side's guidances then share a working set, which can tip a near tie."""
        return all(
            min(each.values.shape) ** 2 <= SMALL and (grid.coarse or not sparse_cca.is_wide(each))
            for each in self._factors
        )

    def solve(
        self,
        grid: Grid,
        guidances: Floats,
        sparsity: Floats,
        tolerance: float,
        watch: Callable[[Point], None],
        starts: Sequence[int] = (0, 1),
    ) -> Pairs:
        """Return, for each guidance and in it each sparsity, the best that the `starts` lead to.

        PMA keeps the one start of its authors.
        """
        begun = [self.starts(float(guidance.mean())) for guidance in guidances]
        if grid.is_pma:
            bounds = (1 - sparsity) * np.sqrt(self._cross.shape)
            return pma.solve(self._cross, begun[0][1][0], bounds, tolerance, watch)
        g, s, start = np.indices((len(guidances), len(sparsity), len(starts))).reshape(3, -1)
        forms = [
            Constraints.of(factor, own, grid.shrinkage)
            for factor, own in zip(self._factors, guidances[g].T, strict=True)
        ]
        first = [np.array(side)[g, np.take(starts, start)] for side in zip(*begun, strict=True)]
        penalties = sparsity[s] * self.largest
        found = sparse_cca.solve(
            self._cross, forms, first, penalties, tolerance, watch, grid.coarse
        )
        best = np.flatnonzero(start == 0) + best_start(merits(found).reshape(-1, len(starts)).T)
        converged = np.all(found.converged.reshape(-1, len(starts)), axis=1)
        return Pairs(found.u[best], found.v[best], found.objectives[best], converged)

    def held_out(self, u: Floats, v: Floats) -> list[Floats]:
        """Return each side's held-out scores, for weights that are (features, fits)."""
        return [side @ w for side, w in zip(self._test, (u, v), strict=True)]

    def residuals(self, u: Floats, v: Floats, within_diagnosis: bool = False) -> list[Floats]:
        """Return those scores from residualised features, with zero where one is missing.

        Correlations come from these. An imputed value is off in the same direction on both sides,
        towards the middle of the cohort, so people with gaps on both would pass for a link.
        """
        if within_diagnosis not in self._adjusted:
            covariates = Covariates.of(self.split.cohort, self.split.test, within_diagnosis)
            sides = zip(self._test, self._gaps, strict=True)
            self._adjusted[within_diagnosis] = [_Adjusted(*each, covariates) for each in sides]
        x, y = self._adjusted[within_diagnosis]
        return [x.scores(u), y.scores(v)]

    def standardised(self, u: Floats, v: Floats, guided: bool) -> tuple[Floats, Floats]:
        """Return weights that give scores of unit variance in training, with a fixed sign.

        A guided pair rises along the order of the groups. An unguided one may not follow diagnosis
        at all, so its X score rises with the mean of X.
        """
        scores = self.trained(u, v)
        spreads = np.where(scores.std(axis=0) > 0, scores.std(axis=0), 1)
        u, v, scores = u / spreads[0], v / spreads[1], scores / spreads
        if guided:
            leaning = scores.sum(axis=1) @ self.split.group
        else:
            leaning = scores[:, 0] @ self.trained(np.full(len(u), 1 / len(u)), v)[:, 0]
        if abs(leaning) < ROUNDING * self.n:
            leaning = u[np.argmax(np.abs(u))]
        return (u, v) if leaning >= 0 else (-u, -v)

    def by_block(self, u: Floats, v: Floats) -> tuple[Floats, ...]:
        weights: dict[int, Floats] = {}
        for side, w in zip(self._members, (u, v), strict=True):
            ends = np.cumsum([self.split.x_train[b].shape[1] for b in side])
            weights.update(zip(side, np.split(w, ends[:-1]), strict=True))
        return tuple(weights[b] for b in sorted(weights))
