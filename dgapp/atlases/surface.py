"""Side views of Desikan's regions: on the inflated cortex of fsaverage5, and the deep structures.

`packaging/brain_views.py` draws them.
"""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from dgapp.atlases.atlas import FOLDER
from dgapp.core.arrays import Floats, Ints

Hemisphere = Literal["left", "right"]
HEMISPHERES: tuple[Hemisphere, ...] = ("left", "right")
PIXELS_PER_MM = 3  # of the cortex
DEEP = (
    *("Hippocampus", "Amygdala", "Thalamus-Proper"),
    *("Caudate", "Putamen", "Pallidum", "Accumbens-area"),
)
VIEWS = FOLDER / "desikan_views.npz"


@dataclass(frozen=True, eq=False)
class SurfaceView:
    """Pictures indexed by column and then row, which run to the viewer's right and upwards."""

    labels: Ints  # `Region.index`; 0 on the medial wall, and -1 beside the brain
    shade: Floats  # from 0 to 1
    front_is_right: bool


def view_name(hemisphere: Hemisphere, lateral: bool, deep: bool) -> str:
    return f"{hemisphere} {'lateral' if lateral else 'medial'} {'deep' if deep else 'cortex'}"


@cache
def surface_view(hemisphere: Hemisphere, lateral: bool, deep: bool = False) -> SurfaceView:
    with np.load(VIEWS) as stored:
        labels, shade = stored[view_name(hemisphere, lateral, deep)]
    return SurfaceView(labels, shade / np.float32(255), (hemisphere == "right") == lateral)
