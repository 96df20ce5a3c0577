"""Draw the side views of the cortex and the deep structures: python packaging/brain_views.py

They take a second and never change, so the app ships them ready-made.
"""

import gzip
from functools import cache
from itertools import product
from typing import Any

import nibabel as nib
import numpy as np
from scipy import ndimage

from dgapp.atlases.atlas import FOLDER, structure_of
from dgapp.atlases.desikan import DESIKAN
from dgapp.atlases.surface import (
    DEEP,
    HEMISPHERES,
    PIXELS_PER_MM,
    VIEWS,
    Hemisphere,
    SurfaceView,
    view_name,
)
from dgapp.core.arrays import Floats, Ints

_SIZE = np.array([220, 150])  # mm, from back to front and from bottom to top
_LOW, _HIGH = np.array([-44.0, -58.0, -36.0]), np.array([44.0, 44.0, 34.0])  # around the deep ones
_DEEP_PIXELS_PER_MM = 6


def _gifti(name: str) -> Any:
    content = gzip.decompress((FOLDER / "fsaverage5" / f"{name}.gii.gz").read_bytes())
    return nib.GiftiImage.from_bytes(content)


def cortex_view(hemisphere: Hemisphere, lateral: bool) -> SurfaceView:
    points, faces = _gifti(f"infl_{hemisphere}").agg_data()
    towards_viewer = 1 if (hemisphere == "right") == lateral else -1  # along x
    corners = points[faces].astype(float)
    face_normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = _spread(faces, face_normals, len(points))
    facing = towards_viewer * normals[:, 0] / np.linalg.norm(normals, axis=1)
    sulci = _gifti(f"sulc_{hemisphere}").agg_data()
    shade = (0.55 + 0.45 * np.clip(facing, 0, 1)) * (0.9 - 0.1 * np.tanh(5 * sulci))

    flat = (points[:, 1:] * [towards_viewer, 1] + _SIZE / 2) * PIXELS_PER_MM
    front = faces[towards_viewer * face_normals[:, 0] > 0]
    pixels, vertices, weights = _rasterise(flat, towards_viewer * points[:, 0], front)
    view = SurfaceView(
        np.full(_SIZE * PIXELS_PER_MM, -1), np.zeros(_SIZE * PIXELS_PER_MM), towards_viewer > 0
    )
    view.labels[*pixels.T] = _labels(hemisphere, faces, vertices, weights)
    view.shade[*pixels.T] = (shade[vertices] * weights).sum(axis=1)
    return view


def _spread(faces: Ints, values: Floats, count: int) -> Floats:
    """Return each vertex's sum of its faces' values."""
    totals = np.zeros((count, values.shape[1]))
    for corner in faces.T:
        np.add.at(totals, corner, values)
    return totals


def _rasterise(flat: Floats, depth: Floats, faces: Ints) -> tuple[Ints, Ints, Floats]:
    """Return each covered pixel, its nearest face's vertices, and their barycentric weights."""
    corners = flat[faces]
    low = np.ceil(corners.min(axis=1) - 0.5).astype(int)
    size = np.floor(corners.max(axis=1) - 0.5).astype(int) - low + 1
    counts = size.prod(axis=1)
    face = np.repeat(np.arange(len(faces)), counts)
    within = np.arange(len(face)) - np.repeat(np.cumsum(counts) - counts, counts)
    pixels = low[face] + np.column_stack(np.divmod(within, size[face, 1]))
    # A corner's weight is the area of the triangle that the pixel makes with the other two.
    arms = corners[face] - (pixels + 0.5)[:, None]
    following, last = np.roll(arms, -1, axis=1), np.roll(arms, -2, axis=1)
    areas = following[..., 0] * last[..., 1] - following[..., 1] * last[..., 0]
    weights = areas / areas.sum(axis=1, keepdims=True)
    inside = np.flatnonzero((weights >= -1e-9).all(axis=1))
    nearest = inside[np.argsort(-(depth[faces[face[inside]]] * weights[inside]).sum(axis=1))]
    kept = nearest[np.unique(pixels[nearest] @ [10_000, 1], return_index=True)[1]]
    return pixels[kept], faces[face[kept]], weights[kept]


def _labels(hemisphere: Hemisphere, faces: Ints, vertices: Ints, weights: Floats) -> Ints:
    """Return each pixel's label: that of one of its three vertices, with smoothed borders."""
    stored = _gifti(f"desikan_{hemisphere}.label")
    numbers, own = np.unique(stored.agg_data(), return_inverse=True)
    share = np.eye(len(numbers))[own]
    share = _spread(faces, share[faces].sum(axis=1), len(own))
    candidates = own[vertices]
    support = sum(weights[:, [k]] * share[vertices[:, [k]], candidates] for k in range(3))
    winners = np.take_along_axis(candidates, np.argmax(support, axis=1)[:, None], axis=1)[:, 0]
    # The surface numbers its labels in its own way, so they are joined by name.
    names = stored.labeltable.get_labels_as_dict()
    index = {region.name: region.index for region in DESIKAN.regions}
    prefix = f"ctx-{hemisphere[0]}h-"
    return np.array([index[prefix + names[n]] if n else 0 for n in numbers.tolist()])[winners]


@cache
def _solids(hemisphere: Hemisphere) -> dict[int, Floats]:
    """Return each structure in the box, blurred. Its surface is where that is one half."""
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


def deep_view(hemisphere: Hemisphere, lateral: bool) -> SurfaceView:
    towards_viewer = 1 if (hemisphere == "right") == lateral else -1  # along x
    shape = ((_HIGH - _LOW)[1:] * _DEEP_PIXELS_PER_MM).astype(int)
    view = SurfaceView(np.full(shape, -1), np.zeros(shape), towards_viewer > 0)
    nearest = np.full(shape, -np.inf)
    for number, solid in _solids(hemisphere).items():
        solid = solid[::towards_viewer, ::towards_viewer]
        (box,) = ndimage.find_objects((solid.max(axis=0) > 0.02).astype(int))
        solid = solid[:, *box]
        heights = ndimage.gaussian_filter(_heights(solid), 0.8)
        slopes = np.hypot(*np.gradient(heights))
        cover, heights, shade = (
            ndimage.zoom(each, _DEEP_PIXELS_PER_MM, order=1, mode="nearest", grid_mode=True)
            for each in (solid.max(axis=0), heights, 0.5 + 0.42 / np.sqrt(1 + slopes**2))
        )
        pixels = tuple(
            slice(_DEEP_PIXELS_PER_MM * s.start, _DEEP_PIXELS_PER_MM * s.stop) for s in box
        )
        seen = (cover >= 0.45) & (heights > nearest[pixels])
        nearest[pixels][seen], view.shade[pixels][seen] = heights[seen], shade[seen]
        view.labels[pixels][seen] = number
    return view


def views() -> dict[str, np.ndarray]:
    """Return each view's labels, and its shade from 0 to 255."""
    found = {}
    for hemisphere, lateral, deep in product(HEMISPHERES, (True, False), (True, False)):
        view = (deep_view if deep else cortex_view)(hemisphere, lateral)
        pictures = np.array([view.labels, np.round(255 * view.shade)], dtype=np.int16)
        found[view_name(hemisphere, lateral, deep)] = pictures
    return found


if __name__ == "__main__":
    np.savez_compressed(VIEWS, allow_pickle=False, **views())
