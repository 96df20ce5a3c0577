"""Colours and type that all figures share."""

import html

import pyqtgraph as pg

INK = "#1d2733"
MUTED = "#566372"
PAPER = "#ffffff"
ACCENT = "#1763ad"
FADED = "#b4c2d1"
NIGHT = "#000000"
ON_NIGHT = "#e8edf2"

# Both scales stay readable with colour blindness.
NEGATIVE, POSITIVE = "#2166ac", "#b2182b"
DIVERGING = pg.ColorMap(None, [NEGATIVE, "#67a9cf", "#f7f7f7", "#ef8a62", POSITIVE])
SEQUENTIAL = pg.ColorMap(None, ["#4b1a8c", "#a82296", "#e56b5d", "#fdb42f", "#f0f921"])


def style_plot(plot: pg.PlotItem, bottom: str, left: str = "") -> None:
    """A still plot with labelled axes. pyqtgraph reads labels as HTML, so they are escaped."""
    plot.setMenuEnabled(False)
    plot.setMouseEnabled(x=False, y=False)
    plot.hideButtons()
    for side, label in (("bottom", bottom), ("left", left)):
        axis = plot.getAxis(side)
        axis.setPen(FADED)
        axis.setTextPen(MUTED)
        axis.enableAutoSIPrefix(False)
        axis.setStyle(maxTickLevel=1)
        if label:
            axis.setLabel(html.escape(label), color=INK)


def group_colour(number: int) -> str:
    """A diagnosis group's colour, everywhere. They stay distinct with colour blindness."""
    colours = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9")
    return colours[number % len(colours)]
