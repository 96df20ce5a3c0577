"""One training set, as every method sees it, and the rule by which settings are chosen on it."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from dgapp.analysis.folds import FOLDS, assign_folds
from dgapp.analysis.preprocessing import Split
from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.monitor import Monitor, Point
from dgapp.core.study import Analysis

# Models with one feature score alike at every setting. The plainest wins, not a rounding error.
TIE = 1e-7


class Training:
    """The rows outside one outer fold, and their inner folds. `FOLDS` itself holds nobody out."""

    def __init__(
        self,
        cohort: Cohort,
        analysis: Analysis,
        folds: Ints,
        fold: int,
        rng: np.random.Generator,
        monitor: Monitor,
    ) -> None:
        self.cohort, self.analysis, self.monitor = cohort, analysis, monitor
        self.label = f"Fold {fold + 1} of {FOLDS}" if fold < FOLDS else "Everyone"
        self.split = Split(cohort, np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
        families = None if cohort.families is None else cohort.families[self.split.train]
        self._inner_folds = assign_folds(self.split.diagnosis, rng, families)
        self.unconverged = 0  # among the fits made for tuning

    @cached_property
    def inner_splits(self) -> list[Split]:
        rows, folds = self.split.train, self._inner_folds
        return [Split(self.cohort, rows[folds != k], rows[folds == k]) for k in range(FOLDS)]

    def watch(
        self, purpose: str, tolerance: float, points: list[Point] | None = None
    ) -> Callable[[Point], None]:
        """Start a live curve, whose points are also kept in `points`."""
        self.monitor.begin_curve(f"{self.label}: {purpose}", tolerance)

        def add(point: Point) -> None:
            if points is not None:
                points.append(point)
            self.monitor.add_point(point)

        return add


def choose(scores: Floats, allowed: Mask, prefer_sparse: bool) -> tuple[int, int]:
    """The best guidance and, at it, the sparsest model within one standard error of the best.

    `scores` is (inner folds, rising guidance, falling sparsity). Looking across guidances for the
    sparsest model would let an unguided one undo the guidance.
    """
    mean = np.where(allowed, scores.mean(axis=0), -np.inf)
    g, s = np.argwhere(mean >= mean.max() - TIE)[0]
    if prefer_sparse:
        error = scores[:, g, s].std(ddof=1) / np.sqrt(len(scores))
        s = np.argmax(mean[g] >= mean[g, s] - error - TIE)
    return int(g), int(s)
