"""The dot plot of enriched pathways."""

import textwrap

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from dgapp.figures import style
from dgapp.figures.bars import RowsFigure
from dgapp.figures.figure import Scale
from dgapp.parts.charts import DotChart

_LARGEST, _LETTERS = 22, 44  # a dot's pixels, and the letters in a line of a name


class DotFigure(RowsFigure):
    def __init__(self, chart: DotChart) -> None:
        super().__init__(chart.title, "", [""] * len(chart.dots), chart.axis)
        self.dots, rows = chart.dots, range(len(chart.dots))
        places, counts, surprises = np.array([dot[1:4] for dot in chart.dots]).T
        names = (
            textwrap.fill(dot.label, max(_LETTERS, 3 * len(dot.label) // 5)) for dot in self.dots
        )
        style.name_ticks(self.plot, "left", list(enumerate(names)), whole=True)
        scale = Scale("−log₁₀ q", 0, float(np.ceil(surprises.max())))

        def marks(counts_: np.ndarray, **look: object) -> pg.ScatterPlotItem:
            sizes = _LARGEST * np.sqrt(counts_ / counts.max())
            return pg.ScatterPlotItem(size=sizes, pen=pg.mkPen(self.theme.ink), **look)

        for y, place in zip(rows, places, strict=True):
            self.plot.addItem(style.line([1, place], [y, y], self.theme.faded, smooth=False))
        pen = pg.mkPen(self.theme.muted, style=Qt.PenStyle.DashLine)
        self.plot.addItem(pg.InfiniteLine(1, pen=pen))
        brushes = [pg.mkBrush(*colour) for colour in scale.colours(surprises).tolist()]
        self.plot.addItem(marks(counts, x=places, y=[*rows], brush=brushes))
        self.plot.setXRange(0, 1.1 * places.max(), padding=0)
        self.plot.setYRange(-0.6, len(rows) - 0.4, padding=0)
        shown = np.unique([counts.min(), counts.max()])
        key = [(marks(count, brush=self.theme.faded), f"{count:.0f} findings") for count in shown]
        box = self.add_legend(key, 0, 1)
        box.setMaximumWidth(box.minimumWidth())
        self.add_colour_bar(scale)

    def describe(self, point: QPointF) -> str:
        return "" if (row := self.row_at(point)) is None else self.dots[row].description
