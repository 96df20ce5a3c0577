"""A heat map of regions or measures against something else, with dots on some cells."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from dgapp.figures.axes import name_columns
from dgapp.figures.bars import RowsFigure
from dgapp.figures.heat_maps import cells, matrix_rows
from dgapp.figures.scale import Scale
from dgapp.parts.charts import GridChart
from dgapp.parts.csv_text import Rows


class GridFigure(RowsFigure):
    def __init__(self, chart: GridChart) -> None:
        super().__init__(chart.title, "", [row.key for row in chart.rows])
        self.chart, drawn = chart, ~np.isnan(chart.values)
        self._scale = Scale(chart.scale, 0, float(np.ceil(chart.values[drawn].max(initial=2))))
        self.name_rows([row.label for row in chart.rows])
        name_columns(self.plot, chart.columns)
        if drawn.any():
            self.plot.addItem(cells(chart.values, self._scale, drawn))
        rows, columns = np.nonzero(chart.marked)
        pen = pg.mkPen("#000000")
        self.plot.addItem(pg.ScatterPlotItem(columns, rows, size=6, pen=pen, brush="#ffffff"))
        self.plot.setXRange(-0.5, len(chart.columns) - 0.5, padding=0)
        self.plot.setYRange(-0.5, len(chart.rows) - 0.5, padding=0)
        self.add_colour_bar(self._scale)

    def numbers(self) -> Rows:
        chart = self.chart
        return matrix_rows(chart.scale, [r.label for r in chart.rows], chart.columns, chart.values)

    def describe(self, point: QPointF) -> str:
        i, j, chart = self.row_at(point), round(self.plot.vb.mapSceneToView(point).x()), self.chart
        if i is None or not 0 <= j < len(chart.columns) or np.isnan(value := chart.values[i, j]):
            return ""
        where = f"{chart.columns[j]}, {chart.rows[i].label}"
        return f"{where}: {self._scale.name} {self._scale.text(value)}"
