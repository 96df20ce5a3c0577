"""Weights on three orthogonal slices of a T1 image.

Each slice's plot coordinates are MNI millimetres, so the participant's left is on the left.
"""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter

from dgapp.core.arrays import Floats
from dgapp.core.ranking import weight_text
from dgapp.core.regions import Volume
from dgapp.figures import style
from dgapp.figures.weight_maps import WeightMap

# The box, in mm, that holds the brain in both templates.
LOW, HIGH = np.array([-76.0, -110.0, -74.0]), np.array([76.0, 76.0, 86.0])
MARGIN = 10
_LETTERS = (("L", "R"), ("P", "A"))


class _SmoothImage(pg.ImageItem):
    def paint(self, painter: QPainter, *arguments: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *arguments)


class Slice(pg.ViewBox):
    """The plane across one axis. The other two run to the right and upwards."""

    def __init__(self, axis: int) -> None:
        super().__init__(border="#2b333c", lockAspect=True, enableMouse=False, enableMenu=False)
        self.axis = axis
        self.plane = [other for other in range(3) if other != axis]
        (left, bottom), (right, top) = LOW[self.plane], HIGH[self.plane]
        self.span = right - left + 2 * MARGIN
        self.setRange(QRectF(left - MARGIN, bottom, self.span, top - bottom), padding=0)

        self._anatomy = _SmoothImage(axisOrder="col-major")
        self._overlay = pg.ImageItem(axisOrder="col-major")
        pen = pg.mkPen((255, 255, 255, 110), style=Qt.PenStyle.DashLine)
        self._crosshair = pg.PlotCurveItem(pen=pen, connect="pairs")
        for item in (self._anatomy, self._overlay, self._crosshair):
            self.addItem(item)
        self.marks = {}
        for letter, x in zip(_LETTERS[self.plane[0]], (left - 3, right + 3), strict=True):
            self.marks[letter] = mark = pg.TextItem(letter, style.ON_NIGHT, anchor=(0.5, 0.5))
            mark.setPos(x, (bottom + top) / 2)
            self.addItem(mark)

    def draw(self, weights: WeightMap, colours: NDArray[np.uint8], position: Floats) -> None:
        template, regions = weights.atlas.template, weights.atlas.volume
        # White is well above the brightest tissue, so that pale weights stand out from it.
        white = 1.25 * float(template.voxels.max())
        self._anatomy.setImage(self._cut(template, position), levels=(0, white))
        self._anatomy.setRect(self._extent(template))
        self._overlay.setImage(colours[self._cut(regions, position).astype(int)], levels=(0, 255))
        self._overlay.setRect(self._extent(regions))
        (x, y), (left, bottom), (right, top) = (v[self.plane] for v in (position, LOW, HIGH))
        self._crosshair.setData([left, right, x, x], [y, y, bottom, top])

    def _cut(self, volume: Volume, position: Floats) -> NDArray[np.float32]:
        return np.moveaxis(volume.voxels, self.axis, 0)[volume.index(position)[self.axis]]

    def _extent(self, volume: Volume) -> QRectF:
        corner, size = volume.origin - volume.spacing / 2, volume.spacing * volume.voxels.shape
        return QRectF(*corner[self.plane], *size[self.plane])


class BrainFigure(pg.GraphicsLayoutWidget):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setBackground(style.NIGHT)
        self.setAccessibleName("Weights on three brain slices")
        self.position = np.zeros(3)
        self._weights: WeightMap | None = None
        self._colours = np.zeros((1, 4), dtype=np.uint8)

        self._title = self.addLabel("", 0, 0, colspan=3, color=style.ON_NIGHT)
        self.slices = [Slice(axis) for axis in range(3)]
        self._captions = []
        for column, view in enumerate(self.slices):
            self.addItem(view, 1, column)
            self._captions.append(self.addLabel("", 2, column, color=style.ON_NIGHT))
            # Widths in proportion to the millimetres shown give all three the same scale.
            self.ci.layout.setColumnPreferredWidth(column, 0)
            self.ci.layout.setColumnMinimumWidth(column, 0)
            self.ci.layout.setColumnStretchFactor(column, int(view.span))
        self.colour_bar = pg.ColorBarItem(interactive=False, orientation="h", width=12)
        self.colour_bar.axis.setTextPen(style.ON_NIGHT)
        self.colour_bar.axis.enableAutoSIPrefix(False)
        self.colour_bar.axis.setStyle(hideOverlappingLabels=60)  # pixels they may overhang
        self.colour_bar.axis.setHeight(20)
        self.colour_bar.layout.setContentsMargins(120, 4, 120, 0)
        self.addItem(self.colour_bar, 3, 0, colspan=3)
        self._quantity = self.addLabel("", 4, 0, colspan=3, color=style.ON_NIGHT)
        self.scene().sigMouseClicked.connect(self._clicked)

    def show_weights(self, weights: WeightMap, title: str) -> None:
        self._weights = weights
        self._title.setText(html.escape(title))
        largest = weights.largest
        lowest = -largest if weights.signed else 0.0
        scale = style.DIVERGING if weights.signed else style.SEQUENTIAL
        self._colours = np.zeros((int(weights.atlas.volume.voxels.max()) + 1, 4), dtype=np.uint8)
        for region, value in weights.values.items():
            self._colours[region.index] = scale.map((value - lowest) / (largest - lowest))

        self.colour_bar.setColorMap(scale)
        self.colour_bar.setLevels((lowest, largest))
        ticks = np.linspace(lowest, largest, 5)
        self.colour_bar.axis.setTicks([[(t, weight_text(t, largest)) for t in ticks]])
        self._quantity.setText(weights.quantity if weights.values else "")
        self.colour_bar.setVisible(bool(weights.values))
        self.move_to(self.position)

    def move_to(self, position: Floats) -> None:
        self.position = np.clip(position, LOW, HIGH).round()
        if self._weights:
            for view, caption in zip(self.slices, self._captions, strict=True):
                view.draw(self._weights, self._colours, self.position)
                caption.setText(f"{'xyz'[view.axis]} = {self.position[view.axis]:z.0f} mm")
            self.moved.emit()

    def _clicked(self, event: Any) -> None:
        for view in self.slices:
            if view.sceneBoundingRect().contains(event.scenePos()):
                point: QPointF = view.mapSceneToView(event.scenePos())
                position = self.position.copy()
                position[view.plane] = point.x(), point.y()
                self.move_to(position)
