"""Desikan's cortical regions on the lateral and medial surfaces. It needs no OpenGL."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF

from dgapp.atlases.surface import HEMISPHERES, Hemisphere, SurfaceView, surface_view
from dgapp.core.arrays import Mask
from dgapp.core.notice import listing
from dgapp.core.regions import Region
from dgapp.figures import style, themes
from dgapp.figures.figure import Text, data_point
from dgapp.figures.slices import AtlasFigure, SmoothImage
from dgapp.figures.weight_maps import Look, WeightMap

_CORTEX = 225  # grey


def _edges(labels: NDArray[Any], width: int) -> Mask:
    shifts = (np.roll(labels, step, axis) for axis in (0, 1) for step in (-width, width))
    return np.any([shifted != labels for shifted in shifts], axis=0)


class Side(pg.ViewBox):
    """One hemisphere from one side. Its plot coordinates are the pixels of its `SurfaceView`."""

    def __init__(self, seen: SurfaceView, colours: NDArray[np.uint8]) -> None:
        super().__init__(lockAspect=True, enableMouse=False, enableMenu=False)
        self.seen, (width, height) = seen, seen.labels.shape
        opacity = colours[:, 3:] / 255
        by_label = (opacity * colours[:, :3] + (1 - opacity) * _CORTEX).astype(np.float32)
        labels = np.maximum(seen.labels, 0)
        # Coloured regions are shaded less, so that they can be read against the colour bar.
        shade = seen.shade + 0.6 * opacity[labels, 0] * (1 - seen.shade)
        shade[_edges(seen.labels, 1)] *= 0.8
        picture = np.dstack([by_label[labels] * shade[..., None], 255 * (seen.labels >= 0)])
        self._picture, self._outline = SmoothImage(), SmoothImage()
        self._picture.setImage(picture.astype(np.uint8), autoLevels=False)
        self.addItem(self._picture)
        self.addItem(self._outline)
        self.setRange(xRange=(0, width), yRange=(0, height), padding=0)
        for letter, right in (("A", seen.front_is_right), ("P", not seen.front_is_right)):
            x = width * (0.96 if right else 0.04)
            style.write(self, letter, themes.current.muted, x, 0.9 * height)

    def outline(self, region: Region | None) -> None:
        inside = np.isin(self.seen.labels, region.indices if region else [])
        self._outline.setVisible(bool(inside.any()))
        if inside.any():
            colour = np.array(pg.mkColor(style.SELECTED).getRgb(), dtype=np.uint8)
            self._outline.setImage(_edges(inside, 3)[..., None] * colour, autoLevels=False)

    def label_at(self, point: QPointF) -> int:
        found = data_point(self, point)
        pixel = np.floor(found.toTuple() if found is not None else (-1, -1)).astype(int)  # type: ignore[call-overload]
        inside = ((pixel >= 0) & (pixel < self.seen.labels.shape)).all()
        return int(self.seen.labels[*pixel]) if inside else -1


class SurfaceFigure(AtlasFigure):
    def __init__(self, title: str, weights: WeightMap, look: Look) -> None:
        note = weights.footer(look, "fsaverage5")
        if deep := [r.label for r in weights.drawn(look) if not r.name.startswith("ctx-")]:
            note += f" Not on the surface: {listing(deep, 4)}."
        super().__init__(title, weights, note)
        colours = weights.colours(look)
        self.sides: dict[tuple[Hemisphere, bool], Side] = {}
        for column, hemisphere in enumerate(HEMISPHERES[:: -1 if look.radiological else 1]):
            for row, lateral in enumerate((True, False)):
                side = Side(surface_view(hemisphere, lateral), colours)
                self.sides[hemisphere, lateral] = side
                self.body.addItem(side, 2 * row, column)
                caption = f"{hemisphere.capitalize()}, {'lateral' if lateral else 'medial'}"
                self.body.addItem(Text(caption), 2 * row + 1, column)

    def region_at(self, point: QPointF) -> Region | None:
        label = max(side.label_at(point) for side in self.sides.values())
        return self.weights.atlas.numbered(label)

    def describe(self, point: QPointF) -> str:
        region = self.region_at(point)
        return self.weights.describe(region) if region else ""
