"""Every measure's effect against its p-value."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from dgapp.core.arrays import Floats
from dgapp.figures import style
from dgapp.figures.axes import effect_ticks
from dgapp.figures.callouts import Callouts
from dgapp.figures.figure import Figure
from dgapp.figures.keys import Entry
from dgapp.parts.charts import VolcanoChart, VolcanoPoint, as_shown
from dgapp.parts.csv_text import Rows

_REACH = 8  # pixels
_FINEST = 400  # steps from no effect to the largest, and likewise upwards


class VolcanoFigure(Figure):
    def __init__(self, chart: VolcanoChart) -> None:
        super().__init__(chart.title)
        self.points, self.plot = chart.points, self.add_plot(chart.axis, "−log₁₀ p")
        self._places = np.array([(p.size, p.minus_log_p) for p in chart.points]).reshape(-1, 2)
        reach = np.abs(self._places).max(axis=0, initial=0)
        self._chart, self._reach = chart, np.where(reach > 0, reach, 1)
        self.plot.setYRange(0, 1.08 * self._reach[1], padding=0.02)
        if chart.ticks:
            self.plot.getAxis("bottom").setTicks([effect_ticks(chart.ticks, self._reach[0])])
        pen = pg.mkPen(self.theme.faded, style=Qt.PenStyle.DashLine)
        self.plot.addItem(pg.InfiniteLine(0, pen=pen))
        entries, verdicts = list[Entry](), np.array([point.verdict for point in chart.points])
        for verdict in np.unique(verdicts)[::-1].tolist():
            own, colour = self._places[verdicts == verdict], style.verdict_colour(verdict)
            symbol = style.SYMBOLS[(verdict - 1) % len(style.SYMBOLS)] if verdict < 5 else "o"
            marks = pg.ScatterPlotItem(*self._apart(own).T, symbol=symbol, pen=None, brush=colour)
            marks.setSize(8 if verdict < 5 else 5)
            self.plot.addItem(marks)
            entries.insert(0, Entry(f"{chart.verdicts[verdict]} ({len(own):,})", colour, symbol))
        self.add_key(entries)
        named = [(p.label, (p.size, p.minus_log_p)) for p in chart.points if p.labelled]
        self._names = [
            Callouts(self.plot.vb, (each for each in named if side * each[1][0] > 0), side)
            for side in (-1, 1)
        ]
        self.plot.vb.sigResized.connect(self._fit)
        self._fit()
        self._ring = pg.ScatterPlotItem(size=16, pen=pg.mkPen(style.SELECTED, width=2), brush=None)
        self.plot.addItem(self._ring)

    def _apart(self, places: Floats) -> Floats:
        """Return one of the places in each tiny square, where its mark would hide the others."""
        squares = np.round(_FINEST * places / self._reach)
        return places[np.unique(squares, axis=0, return_index=True)[1]]

    def _fit(self) -> None:
        """Leave room for the names on each side of the points."""
        view, (left, right) = self.plot.vb, self._names
        edge, top = 1.1 * self._reach
        pixel = 2 * edge / max(40, view.width() - left.width - right.width)
        view.setXRange(-edge - pixel * left.width, edge + pixel * right.width, padding=0)
        for names in self._names:
            names.place(edge, 0, top, top / max(40, view.height()))

    def numbers(self) -> Rows:
        rows: Rows = [["measure", self._chart.axis, "minus log10 p", "linked to"]]
        for point in self.points:
            (size,) = as_shown([point.size], self._chart.ticks)
            rows.append([point.label, size, point.minus_log_p, self._chart.verdicts[point.verdict]])
        return rows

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
