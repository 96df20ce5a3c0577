"""Brain regions, and volumes in MNI space."""

import numpy as np
from numpy.typing import NDArray

from dgapp.core.arrays import Floats
from dgapp.core.records import record


@record("region", eq=True)
class Region:
    atlas: str
    index: int
    name: str
    label: str


@record("volume")
class Volume:
    """Voxels whose three axes run to the right, the front and the top, along MNI's axes."""

    voxels: NDArray[np.floating]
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
