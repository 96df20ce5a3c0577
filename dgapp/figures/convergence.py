"""How far the solver was from the best weights, step by step."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from dgapp.core.arrays import Floats
from dgapp.core.monitor import Curve
from dgapp.figures import style
from dgapp.figures.figure import Figure
from dgapp.figures.keys import DASHES, LINE, Entry
from dgapp.parts.csv_text import Rows

_LOWEST = -10  # the power of ten at which the axis ends


def gap_plot(figure: Figure, bottom: str, row: int = 0) -> Any:
    """Return a new plot of the optimality gap, on a logarithmic axis."""
    plot = figure.add_plot(bottom, "Optimality gap", row)
    show_gaps_down_to(plot, _LOWEST)
    return plot


def show_gaps_down_to(plot: pg.PlotItem, lowest: int) -> None:
    """Make the axis end at this power of ten."""
    plot.setYRange(lowest - 0.3, 0.5, padding=0)
    powers = range(0, lowest - 1, -2 if lowest < -4 else -1)
    plot.getAxis("left").setTicks([[(power, f"1e{power}" if power else "1") for power in powers]])


def gaps(curve: Curve) -> tuple[Floats, Floats]:
    """Return a curve's steps, and the logarithms of its gaps."""
    steps, _, violations = np.array(curve.points).T
    return steps, np.log10(violations.clip(10.0**_LOWEST))


def dashes(x: Sequence[float], tolerance: float, colour: str) -> pg.PlotCurveItem:
    pen = pg.mkPen(colour, style=Qt.PenStyle.DashLine)
    return pg.PlotCurveItem([*x], [math.log10(tolerance)] * 2, pen=pen)


class ConvergenceFigure(Figure):
    """The last curve is the final model's."""

    def __init__(self, title: str, curves: Sequence[Curve]) -> None:
        super().__init__(title)
        self.curves, self.plot, theme = curves, gap_plot(self, "Solver step"), self.theme
        span = 0, max(1, *(curve.points[-1].iteration for curve in curves))
        self.plot.setXRange(*span)
        self.plot.addItem(dashes(span, curves[-1].tolerance, theme.muted))
        for curve in curves:
            pen = (theme.accent, 2) if curve is curves[-1] else (theme.faded, 1)
            self.plot.addItem(style.line(*gaps(curve), *pen))
        final, folds = Entry("Final model", theme.accent, LINE), Entry("Folds", theme.faded, LINE)
        self.add_key([final, folds, Entry("Converged below this", theme.muted, DASHES)])

    def numbers(self) -> Rows:
        rows: Rows = [["model", "step", "objective", "optimality gap"]]
        return rows + [[curve.label, *point] for curve in self.curves for point in curve.points]

    def body_height(self, width: float) -> float:
        return 200
