"""The correlation circle of two components."""

from operator import itemgetter

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from dgapp.figures import style
from dgapp.figures.callouts import Callouts
from dgapp.figures.figure import Figure
from dgapp.figures.keys import Entry
from dgapp.parts.charts import CircleChart
from dgapp.parts.csv_text import Rows

_REACH = 8  # pixels
_EDGE = 1.08  # of the plot, and where the names begin


class CircleFigure(Figure):
    def __init__(self, chart: CircleChart) -> None:
        super().__init__(chart.title)
        self._chart, self.points, self.plot = chart, chart.points, self.add_plot(*chart.axes)
        self.view, turn, faded = self.plot.vb, np.linspace(0, 2 * np.pi, 120), self.theme.faded
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setTicks([[(k / 2, f"{k / 2:g}") for k in range(-2, 3)]])
        for radius in (0.5, 1):
            self.view.addItem(style.line(radius * np.cos(turn), radius * np.sin(turn), faded))
        for ends in (([-1, 1], [0, 0]), ([0, 0], [-1, 1])):
            self.view.addItem(style.line(*ends, faded, smooth=False))
        self._places = np.array([point.place for point in self.points]).reshape(-1, 2)
        named = sorted(
            ((p.named.label, p.place) for p in self.points if p.labelled), key=itemgetter(1)
        )
        middle = len(named) // 2
        self._names = (
            Callouts(self.view, named[:middle], -1),
            Callouts(self.view, named[middle:], 1),
        )
        entries = []
        for number in sorted({point.series for point in self.points}):
            own = self._places[[point.series == number for point in self.points]]
            symbol, colour = style.SYMBOLS[number % len(style.SYMBOLS)], style.group_colour(number)
            self.view.addItem(
                pg.ScatterPlotItem(*own.T, symbol=symbol, size=7, pen=None, brush=colour)
            )
            entries.append(Entry(chart.series[number], colour, symbol))
        self.add_key(entries)
        self.view.sigResized.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        """Show the largest circle that leaves room for the names."""
        width, height = max(100, self.view.width()), max(100, self.view.height())
        left, right = (names.width for names in self._names)
        pixel = 2 * _EDGE / max(40, min(height, width - left - right))
        middle, x, y = pixel * (right - left) / 2, pixel * width / 2, pixel * height / 2
        self.view.setRange(xRange=(middle - x, middle + x), yRange=(-y, y), padding=0)
        for names in self._names:
            names.place(_EDGE, -y, y, pixel)

    def body_height(self, width: float) -> float:
        return min(340, 0.65 * width) + self.around(self.plot, width)

    def numbers(self) -> Rows:
        rows: Rows = [["measure", "block", *self._chart.axes]]
        return rows + [[p.named.label, self._chart.series[p.series], *p.place] for p in self.points]

    def describe(self, point: QPointF) -> str:
        offsets = self._places - self.view.mapSceneToView(point).toTuple()
        distances = np.hypot(*(offsets / self.view.viewPixelSize()).T)
        if not (distances <= _REACH).any():
            return ""
        found = self.points[distances.argmin()]
        return "{}: r = {:z.2f} and {:z.2f}".format(found.named.label, *found.place)
