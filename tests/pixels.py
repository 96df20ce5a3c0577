"""Read a figure the way a user does: from its pixels."""

from contextlib import closing
from xml.etree import ElementTree

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage

from dgapp.figures.export import Printed
from dgapp.figures.printing import Printing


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


def printed(make, kind, width=180, points=8):
    """Return a figure's file, at a low resolution."""
    with closing(Printed(make, Printing(width, points, 120))) as figure:
        return figure.content(kind)


def words_in(svg):
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())
