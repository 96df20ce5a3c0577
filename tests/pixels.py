"""Read a figure the way a user does: from its pixels."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage


def rgb_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return (
        np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
    )


def coloured_pixels(figure, view):
    """Where a plot is red or blue, in its own coordinates, and the colours there."""
    image = figure.viewport().grab().toImage()
    rgb, scale, points, colours = rgb_of(image), image.devicePixelRatio(), [], []
    for y, x in np.argwhere((np.abs(rgb[..., 0] - rgb[..., 2]) > 100) & (rgb.argmax(axis=2) != 1)):
        point = figure.mapToScene(0, 0) + QPointF(x + 0.5, y + 0.5) / scale
        if view.sceneBoundingRect().contains(point):
            points.append(view.mapSceneToView(point).toTuple())
            colours.append(rgb[y, x])
    return np.array(points), np.array(colours)
