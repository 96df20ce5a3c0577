"""Region means: trilinear resampling to the atlas's grid, then a plain mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.regions import Volume


@dataclass(frozen=True, eq=False)
class Means:
    """One of each for every label."""

    values: Floats  # NaN where nothing is covered
    covered: Floats  # the number of atlas voxels that have a value
    sizes: Floats
    zeros: Floats  # how many of the covered voxels are exactly zero


@dataclass(frozen=True, eq=False)
class Sampler:
    atlas: Volume
    labels: Sequence[int]

    @cached_property
    def voxels(self) -> tuple[Ints, Ints]:
        """Return the labelled voxels' indices, as (3, voxels), and how many each label has."""
        labelled = np.isin(self.atlas.voxels, self.labels)
        order = np.argsort(self.labels)
        found = order[np.searchsorted(self.labels, self.atlas.voxels[labelled], sorter=order)]
        indices = np.argwhere(labelled)[np.argsort(found, kind="stable")]
        return indices.T.copy(), np.bincount(found, minlength=len(self.labels))

    def means(self, image: Volume) -> Means:
        grid = image.voxels.shape, tuple(image.origin), tuple(image.spacing)
        (places, weights, covered), sizes = _neighbours(self, *grid), self.voxels[1]
        around = image.voxels.ravel(order="F").take(places)
        values = np.einsum("ki,ki->i", weights, around)
        if not np.isfinite(values).all():
            # A point takes the mean of its finite neighbours, if they carry half the weight.
            finite = np.isfinite(around)
            share = np.einsum("ki,ki->i", weights, finite)
            covered = covered & (share > 0.499)
            values = np.einsum("ki,ki->i", weights, np.where(finite, around, 0))
            values /= np.where(covered, share, 1)

        def totals(each: Floats | Mask) -> Floats:
            sums, present = np.zeros(len(sizes)), sizes > 0
            sums[present] = np.add.reduceat(each, (sizes.cumsum() - sizes)[present], dtype=float)
            return sums

        counts = totals(covered)
        means = totals(values * covered) / np.where(counts > 0, counts, np.nan)
        return Means(means, counts, sizes.astype(float), totals(covered & (values == 0)))


@lru_cache(2)  # a study's images share their grid, and there may be a reference mask too
def _neighbours(
    sampler: Sampler, shape: tuple[int, ...], origin: tuple[float, ...], spacing: tuple[float, ...]
) -> tuple[Ints, Floats, Mask]:
    """Return each labelled voxel's neighbours in the image, their weights, and if it is inside."""
    atlas, indices = sampler.atlas, sampler.voxels[0]
    inside, axes, strides = np.ones(indices.shape[1], bool), [], np.cumprod([1, *shape])
    for axis, (own, last) in enumerate(zip(indices, np.array(shape) - 1, strict=True)):
        positions = atlas.origin[axis] + atlas.spacing[axis] * np.arange(atlas.voxels.shape[axis])
        points = (positions - origin[axis]) / spacing[axis]
        # Headers hold single precision, which must not decide whether an edge is inside.
        inside &= ((points > -1e-3) & (points < last + 1e-3))[own]
        below, past = np.divmod(np.clip(points, 0, last), 1)
        sides = [(below, 1 - past), (np.minimum(below + 1, last), past)][: 1 + past.any()]
        axes.append([((at * strides[axis]).astype(np.intp)[own], part[own]) for at, part in sides])
    corners = [(x[0] + y[0] + z[0], x[1] * y[1] * z[1]) for x, y, z in product(*axes)]
    places, weights = (np.array(each) for each in zip(*corners, strict=True))
    return places, weights, inside
