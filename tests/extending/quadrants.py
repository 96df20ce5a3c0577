"""A toy atlas: the four quarters of the brain, as seen from above."""

from dataclasses import replace

import numpy as np

from dgapp.atlases.aal import AAL
from dgapp.atlases.atlas import Atlas
from dgapp.core.regions import Region

_NAMES = ("Back_left", "Back_right", "Front_left", "Front_right")


def _load():
    x, y, _ = np.indices(AAL.volume.voxels.shape)
    middle = AAL.volume.index(np.zeros(3))
    quarters = 1 + (x > middle[0]) + 2 * (y > middle[1])
    return replace(AAL.volume, voxels=np.where(AAL.volume.voxels > 0, quarters, 0).astype("f4"))


QUADRANTS = Atlas(
    "quadrants",
    "Quadrants",
    tuple(
        Region("quadrants", k, name, f"{name} quarter") for k, name in enumerate(_NAMES, start=1)
    ),
    _load,
    full_name="four-quadrant",
    reference="Another toy.",
)
