"""Colours and type that all figures share."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtGui import QFont, QFontMetrics

from dgapp.figures import themes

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


def shortened(text: str, most: int = 40) -> str:
    """Return the text shortened in the middle, since names often differ only at their end."""
    return text if len(text) <= most else f"{text[: most - 1 - most // 3]}…{text[-(most // 3) :]}"


def line(x: ArrayLike, y: ArrayLike, colour: Any, width: float = 1, smooth: bool = True) -> Any:
    """Return a line through the points. One that is level or upright is crisper if not `smooth`."""
    return pg.PlotCurveItem(x, y, pen=pg.mkPen(colour, width=width), antialias=smooth)


def write(
    view: pg.ViewBox, text: str, colour: str, x: float, y: float, anchor: Any = (0.5, 0.5)
) -> Any:
    """Put plain text at a point of a view, and return its item."""
    item = pg.TextItem(text, colour, anchor=anchor)
    item.setPos(x, y)
    view.addItem(item)
    return item


def name_ticks(
    plot: pg.PlotItem, side: str, ticks: Sequence[tuple[float, str]], whole: bool = False
) -> None:
    """Put words on an axis, and make room for them."""
    axis, metrics = plot.getAxis(side), QFontMetrics(QFont())
    ticks = [(position, text if whole else shortened(text)) for position, text in ticks]
    axis.setTicks([ticks])
    axis.setTextPen(themes.current.ink)
    axis.setStyle(tickLength=0, hideOverlappingLabels=False)
    titled = 20 if axis.label.isVisible() else 0
    if side == "left":
        parts = (part for _, text in ticks for part in text.splitlines())
        widest = max(map(metrics.horizontalAdvance, parts), default=0)
        axis.setWidth(widest + 10 + titled)
    else:
        lines = max((text.count("\n") + 1 for _, text in ticks), default=1)
        axis.setHeight(lines * metrics.height() + 8 + titled)


def group_colour(number: int) -> str:
    """Return a diagnosis group's colour. The colours stay distinct with colour blindness."""
    colours = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9")
    return colours[number % len(colours)]


def verdict_colour(number: int) -> str:
    """Return a verdict's colour, from the strongest to none. They suit colour blindness."""
    return ("#d55e00", "#e69f00", "#cc79a7", "#7b3294", "#0072b2", "#9aa5b1")[number]
