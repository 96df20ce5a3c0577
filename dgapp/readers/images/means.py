"""Region means: trilinear resampling to the atlas's grid, then a plain mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.regions import Volume


@dataclass(frozen=True, eq=False)
class Means:
    """One of each for every label."""

    values: Floats  # NaN where nothing is covered
    covered: Floats  # the number of atlas voxels that have a value
    sizes: Floats
    zeros: Floats  # how many of the covered voxels are exactly zero

    @property
    def coverage(self) -> Floats:
        return self.covered / np.maximum(self.sizes, 1)

    @property
    def all_zero(self) -> Floats:
        return (self.zeros == self.covered) & (self.covered > 0)


@dataclass(frozen=True, eq=False)
class Sampler:
    atlas: Volume
    labels: Sequence[int]

    @cached_property
    def _voxels(self) -> tuple[Floats, Ints]:
        """The positions of the labelled voxels, and which of the labels each has."""
        labelled = np.isin(self.atlas.voxels, self.labels)
        order = np.argsort(self.labels)
        found = np.searchsorted(self.labels, self.atlas.voxels[labelled], sorter=order)
        return self.atlas.positions(labelled).T.copy(), order[found]

    def means(self, image: Volume) -> Means:
        from scipy.ndimage import map_coordinates  # slow to import

        positions, labels = self._voxels
        points = (positions - image.origin[:, None]) / image.spacing[:, None]
        # Headers hold single precision, which must not decide whether an edge is inside.
        last = np.array(image.voxels.shape)[:, None] - 1
        covered = ((points > -1e-3) & (points < last + 1e-3)).all(axis=0)

        def resampled(voxels: np.ndarray) -> Floats:
            return map_coordinates(voxels, points, float, order=1, mode="nearest")

        finite = np.isfinite(image.voxels)
        if finite.all():
            values = resampled(image.voxels)
        else:
            # A point takes the mean of its finite neighbours, if they carry half the weight.
            weights = resampled(finite.astype(np.uint8))
            covered &= weights > 0.499
            values = resampled(np.where(finite, image.voxels, 0)) / np.where(covered, weights, 1)

        def totals(weights: np.ndarray | None) -> Floats:
            return np.bincount(labels, weights, len(self.labels)).astype(float)

        counts = totals(covered.astype(float))
        means = totals(values * covered) / np.where(counts > 0, counts, np.nan)
        return Means(means, counts, totals(None), totals(covered & (values == 0)))
