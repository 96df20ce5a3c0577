"""A heat map of the correlations between two sets of measures."""

import numpy as np
from PySide6.QtCore import QPointF

from dgapp.figures import style
from dgapp.figures.axes import name_columns
from dgapp.figures.bars import RowsFigure
from dgapp.figures.heat_maps import cells, matrix_rows
from dgapp.figures.scale import Scale
from dgapp.parts.charts import CorrelationChart
from dgapp.parts.csv_text import Rows


class CorrelationFigure(RowsFigure):
    def __init__(self, chart: CorrelationChart) -> None:
        super().__init__(chart.title, "", [row.key for row in chart.rows])
        self.chart, values = chart, chart.values
        scale = Scale(chart.scale, -1, 1).ending_at(chart.limit)
        self.name_rows([row.label for row in chart.rows], least=19)
        name_columns(self.plot, [each.label for each in chart.columns])
        self.plot.addItem(cells(values, scale, np.ones(values.shape, dtype=bool)))
        room = self.theme.width - self.plot.getAxis("left").maximumWidth() - 32
        legible = room / len(chart.columns) > style.text_width("-.00") + 2
        for (i, j), r in np.ndenumerate(values) if legible else ():
            ink = "#ffffff" if abs(r) > 0.7 * scale.high else "#1d2733"
            style.write(self.plot.vb, f"{r:z.2f}".replace("0.", "."), ink, j, i)
        self.plot.setXRange(-0.5, len(chart.columns) - 0.5, padding=0)
        self.plot.setYRange(-0.5, len(chart.rows) - 0.5, padding=0)
        self.add_colour_bar(scale)

    def numbers(self) -> Rows:
        chart = self.chart
        return matrix_rows(
            chart.scale,
            [r.label for r in chart.rows],
            [c.label for c in chart.columns],
            chart.values,
        )

    def _column_at(self, point: QPointF) -> int | None:
        j = round(self.plot.vb.mapSceneToView(point).x())
        return j if 0 <= j < len(self.chart.columns) else None

    def describe(self, point: QPointF) -> str:
        i, j, chart = self.row_at(point), self._column_at(point), self.chart
        if i is None or j is None:
            return ""
        return f"{chart.rows[i].label} and {chart.columns[j].label}: {chart.values[i, j]:z.2f}"

    def click(self, point: QPointF) -> None:
        """Pick a column by its name, and otherwise the row."""
        if self.row_at(point) is None and (j := self._column_at(point)) is not None:
            self.picked.emit(self.chart.columns[j].key)
        super().click(point)
