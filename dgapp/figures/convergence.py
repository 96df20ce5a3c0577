"""The solver's objective and optimality violation, iteration by iteration."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from dgapp.core.monitor import Curve
from dgapp.figures import style
from dgapp.figures.figure import Figure

_FLOOR = 1e-12  # an exact zero has no place on a logarithmic axis


class ConvergenceFigure(Figure):
    """The last curve is drawn in colour, and the others in grey behind it."""

    def __init__(self, title: str = "", curves: Sequence[Curve] = (), note: str = "") -> None:
        super().__init__(title, note)
        self.objective = self.add_plot("Iteration", "Objective")
        self.violation = self.add_plot("Iteration", "Optimality violation", column=1)
        self.objective.getAxis("left").setWidth(76)
        self.violation.getAxis("left").setWidth(66)
        self.violation.setYRange(math.log10(_FLOOR), 0.5, padding=0)
        ticks = [(power, f"1e{power}" if power else "1") for power in range(-10, 1, 2)]
        self.violation.getAxis("left").setTicks([ticks])
        self._tolerance = pg.InfiniteLine(
            angle=0,
            pen=pg.mkPen(self.theme.muted, style=Qt.PenStyle.DashLine),
            label="converged below this line",
            labelOpts={"color": self.theme.muted, "position": 0.02, "anchors": [(0, 0), (0, 0)]},
        )
        self.show_curves(curves, title)

    def show_curves(self, curves: Sequence[Curve], title: str) -> None:
        # Curves that aimed at another tolerance would seem to stop short of the line.
        curves = [c for c in curves if c.points and c.tolerance == curves[-1].tolerance]
        self.title.set_text(title)
        self.objective.clear()
        self.violation.clear()
        if curves:
            # Left to itself, pyqtgraph rescales while painting, and the axes' numbers lag behind.
            iterations, objectives, _ = np.vstack([curve.points for curve in curves]).T
            span = (0, max(1, iterations.max()))
            self.objective.setRange(xRange=span, yRange=(objectives.min(), objectives.max()))
            self.violation.setXRange(*span)
            self._tolerance.setValue(math.log10(curves[-1].tolerance))
            self.violation.addItem(self._tolerance, ignoreBounds=True)
        for curve in curves:
            pen = (self.theme.accent, 2) if curve is curves[-1] else (self.theme.faded, 1)
            iterations, objectives, violations = np.array(curve.points).T
            self.objective.addItem(style.line(iterations, objectives, *pen))
            self.violation.addItem(style.line(iterations, np.log10(violations.clip(_FLOOR)), *pen))
