"""The inflated cortex of fsaverage5, seen from the side, with its Desikan regions."""

import gzip
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import nibabel as nib
import numpy as np

from dgapp.atlases.atlas import FOLDER
from dgapp.atlases.desikan import DESIKAN
from dgapp.core.arrays import Floats, Ints

Hemisphere = Literal["left", "right"]
HEMISPHERES: tuple[Hemisphere, ...] = ("left", "right")
PIXELS_PER_MM = 3
_SIZE = np.array([220, 150])  # mm, from back to front and from bottom to top


@dataclass(frozen=True, eq=False)
class SurfaceView:
    """Pictures indexed by column and then row, which run to the viewer's right and upwards."""

    labels: Ints  # `Region.index`; 0 on the medial wall, and -1 beside the brain
    shade: Floats  # from 0 to 1
    front_is_right: bool


def _gifti(name: str) -> Any:
    content = gzip.decompress((FOLDER / "fsaverage5" / f"{name}.gii.gz").read_bytes())
    return nib.GiftiImage.from_bytes(content)


@cache
def surface_view(hemisphere: Hemisphere, lateral: bool) -> SurfaceView:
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
