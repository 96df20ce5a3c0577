"""A heat map with names on both axes, and dots on some cells."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from dgapp.figures import style
from dgapp.figures.figure import Figure, Scale, data_point
from dgapp.figures.heat_maps import UprightAxis, cells
from dgapp.parts.charts import GridChart


class GridFigure(Figure):
    def __init__(self, chart: GridChart) -> None:
        super().__init__(chart.title)
        self.chart, self.plot, drawn = chart, self.add_plot(), ~np.isnan(chart.values)
        self._scale = Scale(chart.scale, 0, float(np.ceil(chart.values[drawn].max(initial=2))))
        self.plot.invertY()
        style.name_ticks(self.plot, "left", list(enumerate(chart.rows)))
        self.plot.setAxisItems({"bottom": UprightAxis([each.label for each in chart.columns], 60)})
        if drawn.any():
            self.plot.addItem(cells(chart.values, self._scale, drawn))
        rows, columns = np.nonzero(chart.marked)
        pen = pg.mkPen("#000000")
        self.plot.addItem(pg.ScatterPlotItem(columns, rows, size=6, pen=pen, brush="#ffffff"))
        self.plot.setXRange(-0.5, len(chart.columns) - 0.5, padding=0)
        self.plot.setYRange(-0.5, len(chart.rows) - 0.5, padding=0)
        self.add_colour_bar(self._scale)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        if (at := data_point(self.plot.vb, point)) is None:
            return None
        i, j = np.clip([round(at.y()), round(at.x())], 0, np.array(self.chart.values.shape) - 1)
        return i, j

    def describe(self, point: QPointF) -> str:
        if (cell := self._cell_at(point)) is None or np.isnan(value := self.chart.values[cell]):
            return ""
        where = f"{self.chart.rows[cell[0]]}, {self.chart.columns[cell[1]].label}"
        return f"{where}: {self._scale.name} {self._scale.text(value)}"

    def click(self, point: QPointF) -> None:
        if cell := self._cell_at(point):
            self.picked.emit(self.chart.columns[cell[1]].key)
