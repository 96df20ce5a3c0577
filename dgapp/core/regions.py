"""Brain regions, and volumes in MNI space."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dgapp.core.arrays import Floats
from dgapp.core.names import MeasureLabel
from dgapp.core.records import record


@record("region", eq=True)
class Region:
    atlas: str
    index: int
    name: str
    label: MeasureLabel
    right_index: int | None = None  # of a region on both sides, whose `index` is the left one's

    @property
    def indices(self) -> list[int]:
        """Its numbers in the atlas."""
        return [self.index] if self.right_index is None else [self.index, self.right_index]

    def covers(self, other: "Region | None") -> bool:
        """Return whether the other is this region, or one side of it."""
        return bool(other and other.atlas == self.atlas and {*other.indices} <= {*self.indices})


@record("volume")
class Volume:
    """Voxels whose three axes run to the right, the front and the top, along MNI's axes."""

    voxels: NDArray[Any]
    origin: Floats  # the centre of voxel (0, 0, 0), in mm
    spacing: Floats

    @property
    def end(self) -> Floats:
        """The centre of the last voxel."""
        return self.origin + self.spacing * (np.array(self.voxels.shape) - 1)

    def index(self, position: Floats) -> tuple[int, ...]:
        """Return the voxel nearest to a position in mm, kept inside the volume."""
        nearest = np.floor((position - self.origin) / self.spacing + 0.5)
        return tuple(np.clip(nearest, 0, np.array(self.voxels.shape) - 1).astype(int).tolist())

    def positions(self, where: NDArray[np.bool_]) -> Floats:
        return self.origin + self.spacing * np.argwhere(where)


@record("parcellation")
class Parcellation:
    """A user's own atlas. Each voxel holds a `Region.index`, or zero."""

    key: str
    title: str
    regions: tuple[Region, ...]
    volume: Volume
