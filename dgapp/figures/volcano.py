"""Every measure's effect against its p-value."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from dgapp.figures import style
from dgapp.figures.figure import Figure
from dgapp.parts.charts import VolcanoChart, VolcanoPoint

_REACH = 8  # pixels
_LINE = 0.062  # the height of a label, as a share of the plot's


class VolcanoFigure(Figure):
    def __init__(self, chart: VolcanoChart) -> None:
        super().__init__(chart.title)
        self.points, self.plot = chart.points, self.add_plot(chart.axis, "−log₁₀ p")
        self._places = np.array([(p.size, p.surprise) for p in chart.points]).reshape(-1, 2)
        width, height = np.abs(self._places).max(axis=0, initial=0.1)
        labelled = [point for point in chart.points if point.labelled]
        left, right = (any(sign * p.size > 0 for p in labelled) for sign in (-1, 1))
        self.plot.setXRange(-width * (1.1 + 1.3 * left), width * (1.1 + 1.3 * right), padding=0)
        self.plot.setYRange(0, 1.08 * height, padding=0.02)
        pen = pg.mkPen(self.theme.faded, style=Qt.PenStyle.DashLine)
        self.plot.addItem(pg.InfiniteLine(0, pen=pen))
        legend, verdicts = (
            list[tuple[Any, str]](),
            np.array([point.verdict for point in chart.points]),
        )
        for verdict in np.unique(verdicts)[::-1].tolist():
            own, colour = self._places[verdicts == verdict], style.verdict_colour(verdict)
            symbol = style.SYMBOLS[(verdict - 1) % len(style.SYMBOLS)] if verdict < 5 else "o"
            marks = pg.ScatterPlotItem(*own.T, symbol=symbol, pen=None, brush=colour)
            marks.setSize(8 if verdict < 5 else 5)
            self.plot.addItem(marks)
            legend.insert(0, (marks, html.escape(f"{chart.verdicts[verdict]} ({len(own):,})")))
        box = self.add_legend(legend, 0, 1)
        box.setMaximumWidth(box.minimumWidth())
        for sign in (-1, 1):
            self._add_labels([p for p in labelled if sign * p.size > 0], sign * width, height)
        self._ring = pg.ScatterPlotItem(size=16, pen=pg.mkPen(style.SELECTED, width=2), brush=None)
        self.plot.addItem(self._ring)

    def _add_labels(self, points: list[VolcanoPoint], edge: float, height: float) -> None:
        """Write the names in a column beside the points, each with a line to its own."""
        y = np.inf
        for point in sorted(points, key=lambda each: -each.surprise):
            y = min(point.surprise, y - _LINE * height)
            ends = [point.size, 1.12 * edge], [point.surprise, y]
            self.plot.addItem(style.line(*ends, self.theme.faded))
            text, anchor = style.shortened(point.label, 26), (int(edge < 0), 0.5)
            style.write(self.plot.vb, text, self.theme.ink, 1.12 * edge, y, anchor)

    def _point_at(self, point: QPointF) -> VolcanoPoint | None:
        view = self.plot.vb
        offsets = (self._places - view.mapSceneToView(point).toTuple()) / view.viewPixelSize()
        distances = np.hypot(*offsets.T)
        return self.points[distances.argmin()] if (distances <= _REACH).any() else None

    def describe(self, point: QPointF) -> str:
        return found.description if (found := self._point_at(point)) else ""

    def click(self, point: QPointF) -> None:
        if found := self._point_at(point):
            self.picked.emit(found.key)

    def select(self, chosen: Any) -> None:
        own = [bool(chosen) and point.key == chosen.key for point in self.points]
        self._ring.setData(*self._places[np.array(own, dtype=bool)].T)
