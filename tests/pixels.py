"""Read a figure the way a user does: from its pixels."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage


def coloured_pixels(figure, view):
    """Where a slice is not grey, in MNI mm along its two axes, and the colours there."""
    image = figure.viewport().grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    rgb = (
        np.array(image.constBits()).reshape(image.height(), image.width(), 4)[:, :, :3].astype(int)
    )
    scale, points, colours = image.devicePixelRatio(), [], []
    for y, x in np.argwhere(np.ptp(rgb, axis=2) > 130):
        point = figure.mapToScene(0, 0) + QPointF(x + 0.5, y + 0.5) / scale
        if view.sceneBoundingRect().contains(point):
            points.append(view.mapSceneToView(point).toTuple())
            colours.append(rgb[y, x])
    return np.array(points), np.array(colours)
