"""Effects with their confidence intervals."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from dgapp.figures import style
from dgapp.figures.bars import RowsFigure
from dgapp.parts.charts import ForestChart, ForestPoint


class ForestFigure(RowsFigure):
    def __init__(self, chart: ForestChart) -> None:
        super().__init__(chart.title, "", [row.key for row in chart.rows], chart.axis)
        style.name_ticks(self.plot, "left", [(y, row.label) for y, row in enumerate(chart.rows)])
        self.points: dict[float, ForestPoint] = {}  # by their height
        for y in range(len(chart.rows)):
            own = [point for point in chart.points if point.row == y]
            heights = y + (np.arange(len(own)) - (len(own) - 1) / 2) * 0.78 / len(own)
            self.points |= {h: p for h, p in zip(heights, own, strict=True) if np.isfinite(p.size)}
        ends = [0, *(end for point in self.points.values() for end in (point.low, point.high))]
        self.plot.setXRange(min(ends), max(ends) if any(ends) else 1, padding=0.05)
        self.plot.setYRange(-0.55, len(chart.rows) - 0.45, padding=0)
        self._add_stripes(len(chart.rows), max(map(abs, ends)) or 1)
        pen = pg.mkPen(self.theme.muted, style=Qt.PenStyle.DashLine)
        self.plot.addItem(pg.InfiniteLine(0, pen=pen))
        series = sorted({point.series for point in self.points.values()})
        legend = [(self._add_series(k), html.escape(chart.series[k][:24])) for k in series]
        if len(chart.series) > 1:
            box = self.add_legend(legend, 0, 1)
            box.setMaximumWidth(box.minimumWidth())

    def _add_stripes(self, rows: int, reach: float) -> None:
        """Shade every other row, so that the eye can follow one from its name."""
        shade = pg.mkColor(self.theme.faded)
        shade.setAlpha(45)
        lines, pen = range(0, rows, 2), pg.mkPen(None)
        stripes = pg.BarGraphItem(x0=-3 * reach, x1=3 * reach, y=lines, height=1, pen=pen)
        stripes.setOpts(brush=shade)
        self.plot.addItem(stripes, ignoreBounds=True)

    def _add_series(self, series: int) -> pg.ScatterPlotItem:
        own = {y: point for y, point in self.points.items() if point.series == series}
        colour, symbol = style.group_colour(series), style.SYMBOLS[series % len(style.SYMBOLS)]
        for y, point in own.items():
            self.plot.addItem(style.line([point.low, point.high], [y, y], colour, 1.6))
        sizes = [point.size for point in own.values()]
        marks = pg.ScatterPlotItem(sizes, [*own], symbol=symbol, size=8, pen=None, brush=colour)
        self.plot.addItem(marks)
        return marks

    def describe(self, point: QPointF) -> str:
        if self.row_at(point) is None or not self.points:
            return ""
        at = self.plot.vb.mapSceneToView(point).y()
        return self.points[min(self.points, key=lambda y: abs(y - at))].description
