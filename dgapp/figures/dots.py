"""The dot plot of enriched pathways."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from dgapp.figures import style
from dgapp.figures.bars import RowsFigure
from dgapp.figures.keys import Entry
from dgapp.figures.scale import Scale
from dgapp.parts.charts import DotChart
from dgapp.parts.csv_text import Rows

_LARGEST = 18  # a dot's pixels


class DotFigure(RowsFigure):
    def __init__(self, chart: DotChart) -> None:
        super().__init__(chart.title, "", [""] * len(chart.dots), chart.axis)
        self.dots, rows = chart.dots, range(len(chart.dots))
        places, counts, surprises = np.array([dot[1:4] for dot in chart.dots]).T
        self.name_rows([dot.label for dot in self.dots], least=_LARGEST + 4, share=0.6)
        self._axis = chart.axis
        scale = Scale("−log₁₀ q", 0, float(np.ceil(surprises.max())))

        sizes = _LARGEST * np.sqrt(counts / counts.max())
        for y, place in zip(rows, places, strict=True):
            self.plot.addItem(style.line([1, place], [y, y], self.theme.faded, smooth=False))
        pen = pg.mkPen(self.theme.muted, style=Qt.PenStyle.DashLine)
        self.plot.addItem(pg.InfiniteLine(1, pen=pen))
        brushes = [pg.mkBrush(*colour) for colour in scale.colours(surprises).tolist()]
        self.plot.addItem(
            pg.ScatterPlotItem(places, [*rows], size=sizes, pen=self.theme.ink, brush=brushes)
        )
        self.plot.setXRange(0, 1.1 * places.max(), padding=0)
        self.plot.setYRange(-0.6, len(rows) - 0.4, padding=0)
        shown = dict.fromkeys((counts.argmin(), counts.argmax()))
        self.add_key(
            Entry(f"{counts[k]:.0f} findings", self.theme.ink, "o", sizes[k], True) for k in shown
        )
        self.add_colour_bar(scale)

    def numbers(self) -> Rows:
        return [
            ["pathway", self._axis, "findings", "minus log10 q"],
            *([*dot[:4]] for dot in self.dots),
        ]

    def describe(self, point: QPointF) -> str:
        return "" if (row := self.row_at(point)) is None else self.dots[row].description
