"""The correlation circle of two components."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from dgapp.figures import style
from dgapp.figures.figure import Figure
from dgapp.parts.charts import CircleChart, Loading

_REACH = 8  # pixels
_LINE = 0.125  # between two names


class CircleFigure(Figure):
    """The circle is drawn in a view, with the names in a column on each side."""

    def __init__(self, chart: CircleChart) -> None:
        super().__init__(chart.title)
        self.points, muted = chart.points, self.theme.muted
        self.view = self.body.addViewBox(0, 0, lockAspect=True, enableMouse=False, enableMenu=False)
        turn = np.linspace(0, 2 * np.pi, 120)
        for radius in (0.5, 1):
            self.view.addItem(
                style.line(radius * np.cos(turn), radius * np.sin(turn), self.theme.faded)
            )
            style.write(self.view, f"{radius:g}", muted, 0, -radius, (0, 1))
        for ends in (([-1, 1], [0, 0]), ([0, 0], [-1, 1])):
            self.view.addItem(style.line(*ends, self.theme.faded, smooth=False))
        style.write(self.view, f"{chart.axes[0]} →", self.theme.ink, 0, -1.02, (0.5, 0))
        style.write(self.view, f"{chart.axes[1]} ↑", self.theme.ink, 0, 1.02, (0.5, 1))
        self._places = np.array([point.place for point in self.points]).reshape(-1, 2)
        named = sorted((point for point in self.points if point.labelled), key=lambda p: p.place[0])
        self._add_names(named[: len(named) // 2], -1)
        self._add_names(named[len(named) // 2 :], 1)
        legend = []
        for number in sorted({point.series for point in self.points}):
            own = self._places[[point.series == number for point in self.points]]
            symbol, colour = style.SYMBOLS[number % len(style.SYMBOLS)], style.group_colour(number)
            marks = pg.ScatterPlotItem(*own.T, symbol=symbol, size=8, pen=None, brush=colour)
            self.view.addItem(marks)
            legend.append((marks, html.escape(chart.series[number])))
        self.add_legend(legend, 1, 0, columns=4).setFixedHeight(
            24 * (1 + (len(legend) - 1) // 4) + 8
        )
        self.view.setRange(xRange=(-2.4, 2.4), yRange=(-1.15, 1.15), padding=0)

    def _add_names(self, points: list[Loading], side: int) -> None:
        ordered = sorted(points, key=lambda point: -point.place[1])
        heights = np.array([point.place[1] for point in ordered]) + _LINE * np.arange(len(ordered))
        heights = np.minimum.accumulate(heights) - _LINE * np.arange(len(ordered))
        heights += max(0, -1 - heights.min(initial=0))
        for point, y in zip(ordered, heights, strict=True):
            ends = [point.place[0], 1.2 * side], [point.place[1], y]
            self.view.addItem(style.line(*ends, self.theme.faded))
            style.write(
                self.view, point.named.label, self.theme.ink, 1.2 * side, y, (int(side < 0), 0.5)
            )

    def describe(self, point: QPointF) -> str:
        offsets = self._places - self.view.mapSceneToView(point).toTuple()
        distances = np.hypot(*(offsets / self.view.viewPixelSize()).T)
        if not (distances <= _REACH).any():
            return ""
        found = self.points[distances.argmin()]
        return "{}: r = {:z.2f} and {:z.2f}".format(found.named.label, *found.place)
