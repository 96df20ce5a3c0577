"""The deep grey structures of FreeSurfer's aseg, seen from the side as the cortex is."""

from functools import cache

import numpy as np

from dgapp.atlases.atlas import structure_of
from dgapp.atlases.desikan import DESIKAN
from dgapp.atlases.surface import Hemisphere, SurfaceView
from dgapp.core.arrays import Floats

DEEP = (
    *("Hippocampus", "Amygdala", "Thalamus-Proper"),
    *("Caudate", "Putamen", "Pallidum", "Accumbens-area"),
)
_LOW, _HIGH = np.array([-44.0, -58.0, -36.0]), np.array([44.0, 44.0, 34.0])  # a box in mm
_PIXELS_PER_MM = 5


@cache
def _solids(hemisphere: Hemisphere) -> dict[int, Floats]:
    """Return each structure in the box, blurred. Its surface is where that is one half."""
    from scipy import ndimage  # slow to import

    volume = DESIKAN.volume
    box = volume.voxels[*map(slice, volume.index(_LOW), volume.index(_HIGH))]
    own = (r for r in DESIKAN.regions if r.label.startswith(hemisphere.capitalize()))
    numbers = (region.index for region in own if structure_of(region) in DEEP)
    return {k: ndimage.gaussian_filter((box == k).astype(np.float32), 1.1) for k in numbers}


def _heights(solid: Floats) -> Floats:
    """Return how far its surface reaches along the first axis, between voxels.

    Beside it that is the height of its rim, which then stays smooth when it is enlarged.
    """
    inside = solid >= np.minimum(0.5, solid.max(axis=0))
    last = np.minimum(len(solid) - 2, len(solid) - 1 - inside[::-1].argmax(axis=0))[None]
    here, beyond = (np.take_along_axis(solid, last + k, axis=0)[0] for k in (0, 1))
    return last[0] + np.clip((here - 0.5) / np.maximum(here - beyond, 1e-6), 0, 1)


@cache
def deep_view(hemisphere: Hemisphere, lateral: bool) -> SurfaceView:
    from scipy import ndimage

    towards_viewer = 1 if (hemisphere == "right") == lateral else -1  # along x
    shape = ((_HIGH - _LOW)[1:] * _PIXELS_PER_MM).astype(int)
    view = SurfaceView(np.full(shape, -1), np.zeros(shape), towards_viewer > 0)
    nearest = np.full(shape, -np.inf)
    for number, solid in _solids(hemisphere).items():
        solid = solid[::towards_viewer, ::towards_viewer]
        (box,) = ndimage.find_objects((solid.max(axis=0) > 0.02).astype(int))
        solid = solid[:, *box]
        heights = ndimage.gaussian_filter(_heights(solid), 0.8)
        slopes = np.hypot(*np.gradient(heights))
        cover, heights, shade = (
            ndimage.zoom(each, _PIXELS_PER_MM, order=1, mode="nearest", grid_mode=True)
            for each in (solid.max(axis=0), heights, 0.5 + 0.42 / np.sqrt(1 + slopes**2))
        )
        pixels = tuple(slice(_PIXELS_PER_MM * s.start, _PIXELS_PER_MM * s.stop) for s in box)
        seen = (cover >= 0.45) & (heights > nearest[pixels])
        nearest[pixels][seen], view.shade[pixels][seen] = heights[seen], shade[seen]
        view.labels[pixels][seen] = number
    return view
