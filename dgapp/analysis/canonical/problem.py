"""The two sides of one split, ready for the solvers."""

from collections.abc import Callable

import numpy as np

from dgapp.analysis.association import ROUNDING, indicators
from dgapp.analysis.canonical.grid import Grid
from dgapp.analysis.preprocessing import Split
from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIDES
from dgapp.core.monitor import Point
from dgapp.solvers import pma, sparse_cca
from dgapp.solvers.quadratic import Scatter


class TwoSides:
    """Its matrices are built once, for all settings and methods."""

    def __init__(self, split: Split) -> None:
        self.split, self.n = split, len(split.train)
        blocks = split.cohort.blocks
        self._members = [[b for b, block in enumerate(blocks) if block.side == s] for s in SIDES]
        self.train = [np.hstack([split.x_train[b] for b in side]) for side in self._members]
        self.test = [np.hstack([split.x_test[b] for b in side]) for side in self._members]
        x, y = self.train
        self._cross = x.T @ y / self.n
        self.largest = float(np.abs(self._cross).max())
        self._scatters = [Scatter(side[None], split.diagnosis) for side in self.train]
        groups = indicators(split.diagnosis)
        groups /= np.sqrt(groups.sum(axis=0))
        self._between = (x.T @ groups) @ (groups.T @ y) / self.n

    def solve(
        self,
        grid: Grid,
        guidance: Floats,
        sparsity: Floats,
        tolerance: float,
        watch: Callable[[Point], None],
    ) -> sparse_cca.Pairs:
        # The problem has local optima. Guidance leans the start towards what the groups share.
        left, _, right = np.linalg.svd(self._cross + guidance.mean() * self._between, False)
        if grid.method.is_pma:
            bounds = (1 - sparsity) * np.sqrt(self._cross.shape)
            return pma.solve(self._cross, right[0], bounds, tolerance, watch)
        qx, qy = (
            scatter.quadratic(value).shrunk(grid.shrinkage)
            for scatter, value in zip(self._scatters, guidance, strict=True)
        )
        start, penalties = (left[:, 0], right[0]), sparsity * self.largest
        return sparse_cca.solve(self._cross, (qx, qy), start, penalties, tolerance, watch)

    def standardised(self, u: Floats, v: Floats, guided: bool) -> tuple[Floats, Floats]:
        """Scaled so that both scores have unit variance in training, and flipped together.

        A guided pair rises along the order of the groups. An unguided one may not follow diagnosis
        at all, so its X score rises with the mean of X.
        """
        x, y = self.train
        u, v = (w / ((side @ w).std() or 1) for side, w in ((x, u), (y, v)))
        leaning = (x @ u + y @ v) @ self.split.diagnosis if guided else x @ u @ x.mean(axis=1)
        if abs(leaning) < ROUNDING * self.n:
            leaning = u[np.argmax(np.abs(u))]
        return (u, v) if leaning >= 0 else (-u, -v)

    def by_block(self, u: Floats, v: Floats) -> tuple[Floats, ...]:
        weights: dict[int, Floats] = {}
        for side, w in zip(self._members, (u, v), strict=True):
            ends = np.cumsum([self.split.x_train[b].shape[1] for b in side])
            weights.update(zip(side, np.split(w, ends[:-1]), strict=True))
        return tuple(weights[b] for b in sorted(weights))
