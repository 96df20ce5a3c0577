"""Filled rectangles: bars, stripes and the cells of heat maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter


class Boxes(pg.GraphicsObject):
    """pyqtgraph's own bars go through a recording, which a PDF or an SVG would rescale."""

    def __init__(
        self,
        left: ArrayLike,
        top: ArrayLike,
        width: ArrayLike,
        height: ArrayLike,
        colours: Sequence[Any],
    ) -> None:
        super().__init__()
        places = np.column_stack(np.broadcast_arrays(*np.atleast_1d(left, top, width, height)))
        self.boxes = [QRectF(*each).normalized() for each in places.tolist()]
        self.colours, self._bounds = [*map(pg.mkColor, colours)], QRectF()
        for box in self.boxes:
            self._bounds |= box

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: object) -> None:
        for box, colour in zip(self.boxes, self.colours, strict=True):
            painter.fillRect(box, colour)
