"""An atlas's outlines over one person's image, to show whether they fit."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF

from dgapp.core.arrays import Floats
from dgapp.core.regions import Volume
from dgapp.figures import style

# In mm, with room around the brain to show an image that is out of place.
_LOW, _HIGH = np.array([-90.0, -120.0, -80.0]), np.array([90.0, 90.0, 100.0])
_STEP = 0.75
OUTLINE = (255, 176, 0)
_NO_VALUE = (24, 38, 70)


def cut(volume: Volume, axis: int, position: float) -> Floats:
    """Return the plane across an axis, on the preview's grid. It is NaN outside the volume."""
    lines = [np.arange(low, high, _STEP) + _STEP / 2 for low, high in zip(_LOW, _HIGH, strict=True)]
    lines[axis] = np.array([position])
    nearest = [
        np.floor((line - origin) / spacing + 0.5).astype(int)
        for line, origin, spacing in zip(lines, volume.origin, volume.spacing, strict=True)
    ]
    kept = [np.clip(n, 0, size - 1) for n, size in zip(nearest, volume.voxels.shape, strict=True)]
    inside = (n == k for n, k in zip(nearest, kept, strict=True))
    x, y, z = np.meshgrid(*inside, indexing="ij", sparse=True)
    return np.where(x & y & z, volume.voxels[np.ix_(*kept)], np.nan).squeeze(axis)


def _picture(values: Floats, regions: Floats, low: float, high: float) -> NDArray[np.uint8]:
    finite = np.isfinite(values)
    grey = np.clip((np.where(finite, values, low) - low) / (high - low or 1), 0, 1)
    picture = np.repeat(255 * grey[..., None], 3, axis=2)
    picture[~finite] = _NO_VALUE
    regions = np.nan_to_num(regions)
    edges = (regions != np.roll(regions, 1, axis=0)) | (regions != np.roll(regions, 1, axis=1))
    picture[edges] = OUTLINE
    return picture.astype(np.uint8)


class ImagePreview(pg.GraphicsLayoutWidget):
    """A click on one slice moves the other two."""

    def __init__(self) -> None:
        super().__init__()
        self.setBackground(style.NIGHT)
        self.setAccessibleName("The atlas over the chosen image")
        self.position = np.array([-24.0, -18.0, 8.0])
        self._volumes: tuple[Volume, Volume] | None = None
        self._levels = 0.0, 1.0
        self.views, self.pictures = [], []
        for axis in range(3):
            view = self.addViewBox(lockAspect=True, enableMouse=False, enableMenu=False)
            plane = [other for other in range(3) if other != axis]
            (left, bottom), (right, top) = _LOW[plane], _HIGH[plane]
            view.setRange(QRectF(left, bottom, right - left, top - bottom), padding=0)
            self.ci.layout.setColumnPreferredWidth(axis, 0)
            self.ci.layout.setColumnMinimumWidth(axis, 0)
            self.ci.layout.setColumnStretchFactor(axis, int(right - left))
            self.pictures.append(pg.ImageItem(axisOrder="col-major", autoDownsample=True))
            view.addItem(self.pictures[-1])
            for letter, x in zip(style.LETTERS[plane[0]], (left + 8, right - 8), strict=True):
                style.write(view, letter, style.ON_NIGHT, x, top - 12)
            self.views.append(view)
        self.scene().sigMouseClicked.connect(self._clicked)
        self._draw()

    def show_image(self, image: Volume | None, atlas: Volume) -> None:
        self._volumes = (image, atlas) if image else None
        if image:
            sample = image.voxels[::2, ::2, ::2]
            low, high = np.percentile(np.append(sample[np.isfinite(sample)], 0), [0.2, 99.8])
            self._levels = low, high
        self._draw()

    def _draw(self) -> None:
        self.ci.setOpacity(float(self._volumes is not None))
        if self._volumes is None:
            return
        for axis, picture in enumerate(self.pictures):
            values, regions = (cut(each, axis, self.position[axis]) for each in self._volumes)
            picture.setImage(_picture(values, regions, *self._levels), levels=(0, 255))
            picture.setRect(QRectF(*np.delete(_LOW, axis), *np.delete(_HIGH - _LOW, axis)))

    def _clicked(self, event: Any) -> None:
        for axis, view in enumerate(self.views):
            if view.sceneBoundingRect().contains(event.scenePos()):
                point = view.mapSceneToView(event.scenePos())
                self.position[np.arange(3) != axis] = point.x(), point.y()
                self.position = np.clip(self.position, _LOW, _HIGH)
                self._draw()
