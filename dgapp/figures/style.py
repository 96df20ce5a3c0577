"""Colours, type and lines that all figures share."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtGui import QFont, QFontMetricsF

from dgapp.core.text import printable, with_minus_signs
from dgapp.figures import themes

FAMILIES = ("Arial", "Helvetica", "Liberation Sans")  # whose letters are equally wide
PRINT_PIXELS = 12  # A printed figure is laid out with letters of this size, and then scaled.
_WORDS = re.compile(r"(?:\(n = |[^ _\n])++[ _\n]?|[ _\n]")
NIGHT, ON_NIGHT = "#000000", "#e8edf2"
SYMBOLS = ("o", "s", "t1", "d", "p")  # five shapes and six colours tell thirty groups apart
SELECTED = "#00b86b"
LETTERS = (("L", "R"), ("P", "A"))  # that mark the two ends of the x axis and of the y axis

# Both scales stay readable with colour blindness.
NEGATIVE, POSITIVE = "#2166ac", "#b2182b"
DIVERGING = pg.ColorMap(None, [NEGATIVE, "#67a9cf", "#f7f7f7", "#ef8a62", POSITIVE])
SEQUENTIAL = pg.ColorMap(None, ["#4b1a8c", "#a82296", "#e56b5d", "#fdb42f", "#f0f921"])
MUTED_DIVERGING = pg.ColorMap(None, ["#56687d", "#e4e4e4", "#7d6060"])
MUTED_SEQUENTIAL = pg.ColorMap(None, ["#e4e4e4", "#566372"])
_LONG, _FINEST = 2_000, 400  # a line with more points loses steps below this part of its span


def font(bold: bool = False) -> QFont:
    """Return the window's font or, for print, one that is alike on every device."""
    own = print_font(PRINT_PIXELS) if themes.current.printed else QFont()
    own.setBold(bold)
    return own


def print_font(pixels: int) -> QFont:
    own = QFont(FAMILIES)
    own.setPixelSize(pixels)
    own.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    own.setFeature(QFont.Tag("liga"), 0)  # a ligature would be copied out of a PDF as one letter
    return own


def line_height() -> float:
    return QFontMetricsF(font()).lineSpacing()


def text_width(text: str, bold: bool = False) -> float:
    return max(map(QFontMetricsF(font(bold)).horizontalAdvance, printable(text).split("\n")))


def text_height(text: str) -> float:
    return (1 + text.count("\n")) * line_height()


def wrapped(text: str, width: float, own: QFont | None = None) -> str:
    """Return the whole text in lines of at most so many pixels. No name is ever cut short."""
    lines, fits = [""], QFontMetricsF(own or font()).horizontalAdvance
    for word in _WORDS.findall(with_minus_signs(printable(text))):
        for part in word if fits(word.rstrip()) > width else [word]:
            if lines[-1] and fits((lines[-1] + part).rstrip()) > width:
                lines.append("")
            lines[-1] += part
        lines += [""] if word.endswith("\n") else []
    return "\n".join(each.rstrip() for each in lines)


def line(x: ArrayLike, y: ArrayLike, colour: Any, width: float = 1, smooth: bool = True) -> Any:
    """Return a line through the points. One that is level or upright is crisper if not `smooth`."""
    points = np.column_stack([x, y])
    if len(points) > _LONG and (span := np.ptp(points, axis=0)).min() > 0:
        moves = np.diff(np.floor(_FINEST * points / span), axis=0).any(axis=1)
        moves[-1] = True
        points = points[np.r_[True, moves]]
    return pg.PlotCurveItem(*points.T, pen=pg.mkPen(colour, width=width), antialias=smooth)


def write(
    view: pg.ViewBox, text: str, colour: str, x: float, y: float, anchor: Any = (0.5, 0.5)
) -> Any:
    """Put plain text at a point of a view, and return its item."""
    item = pg.TextItem(with_minus_signs(printable(text)), colour, anchor=anchor)
    item.setFont(font())
    item.setPos(x, y)
    view.addItem(item)
    return item


def name_ticks(
    plot: pg.PlotItem, side: str, ticks: Sequence[tuple[float, str]], share: float = 0.42
) -> float:
    """Put words on an axis and make room for them. Returns how far apart they must be.

    Those on the left may take this `share` of the figure's width.
    """
    axis, room = plot.getAxis(side), themes.current.width
    room *= share if side == "left" else 1
    ticks = [(position, wrapped(text, room)) for position, text in ticks]
    axis.setTicks([ticks])
    axis.setTextPen(themes.current.ink)
    axis.setStyle(tickLength=0, hideOverlappingLabels=False)
    heights = [text_height(text) for _, text in ticks] or [0]
    if side == "left":
        axis.make_room(max((text_width(text) for _, text in ticks), default=0) + 10)
    else:
        axis.setHeight(max(heights) + 8)
    return max(map(sum, pairwise([heights[0], *heights, heights[-1]]))) / 2


def group_colour(number: int) -> str:
    """Return a diagnosis group's colour. The colours stay distinct with colour blindness."""
    colours = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9")
    return colours[number % len(colours)]


def verdict_colour(number: int) -> str:
    """Return a verdict's colour, from the strongest to none. They suit colour blindness."""
    return ("#d55e00", "#e69f00", "#cc79a7", "#7b3294", "#0072b2", "#9aa5b1")[number]
