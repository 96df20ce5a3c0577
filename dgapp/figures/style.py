"""Colours and type that all figures share."""

import html
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtGui import QFont, QFontMetrics

from dgapp.figures import themes

NIGHT, ON_NIGHT = "#000000", "#e8edf2"
SELECTED = "#00b86b"

# Both scales stay readable with colour blindness.
NEGATIVE, POSITIVE = "#2166ac", "#b2182b"
DIVERGING = pg.ColorMap(None, [NEGATIVE, "#67a9cf", "#f7f7f7", "#ef8a62", POSITIVE])
SEQUENTIAL = pg.ColorMap(None, ["#4b1a8c", "#a82296", "#e56b5d", "#fdb42f", "#f0f921"])


def shortened(text: str, most: int = 40) -> str:
    """In the middle, since names often differ only at their end."""
    return text if len(text) <= most else f"{text[: most - 1 - most // 3]}…{text[-(most // 3) :]}"


def style_plot(plot: pg.PlotItem, bottom: str = "", left: str = "") -> None:
    """A still plot with labelled axes. pyqtgraph reads labels as HTML, so they are escaped."""
    plot.setMenuEnabled(False)
    plot.setMouseEnabled(x=False, y=False)
    plot.hideButtons()
    plot.layout.setContentsMargins(2, 6, 14, 2)
    for side, label in (("bottom", bottom), ("left", left)):
        axis = plot.getAxis(side)
        axis.setPen(pg.mkPen(themes.current.faded, cosmetic=False))
        axis.setTextPen(themes.current.muted)
        axis.enableAutoSIPrefix(False)
        axis.setStyle(maxTickLevel=1, maxTextLevel=0, tickLength=4)
        if label:
            axis.setLabel(html.escape(shortened(label, 56)), color=themes.current.ink)
    # Left to themselves the axes find their sizes while painting, which an export does only once.
    plot.getAxis("left").setWidth(62 if left else 44)
    plot.getAxis("bottom").setHeight(42 if bottom else 24)


def name_ticks(plot: pg.PlotItem, side: str, ticks: Sequence[tuple[float, str]]) -> None:
    """Words on an axis, with room for them."""
    axis, metrics = plot.getAxis(side), QFontMetrics(QFont())
    ticks = [(position, shortened(text)) for position, text in ticks]
    axis.setTicks([ticks])
    axis.setTextPen(themes.current.ink)
    axis.setStyle(tickLength=0, hideOverlappingLabels=False)
    titled = 20 * axis.label.isVisible()
    if side == "left":
        axis.setWidth(
            max((metrics.horizontalAdvance(t) for _, t in ticks), default=0) + 10 + titled
        )
    else:
        lines = max((text.count("\n") + 1 for _, text in ticks), default=1)
        axis.setHeight(lines * metrics.height() + 8 + titled)


def group_colour(number: int) -> str:
    """A diagnosis group's colour, everywhere. They stay distinct with colour blindness."""
    colours = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9")
    return colours[number % len(colours)]
