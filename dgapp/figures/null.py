"""What a permutation test found by chance, beside what was observed."""

import numpy as np
import pyqtgraph as pg

from dgapp.figures import style
from dgapp.figures.figure import Figure, Text
from dgapp.parts.charts import NullChart


class NullFigure(Figure):
    def __init__(self, chart: NullChart) -> None:
        super().__init__(chart.title, "Grey: the shuffled cohorts. Line: the real one.")
        self.bars, self.lines = [], []
        for column, null in enumerate(chart.panels):
            self.body.addItem(Text(null.title, self.theme.ink), 0, column)
            plot = self.add_plot(null.axis, "" if column else "Permutations", 1, column)
            bins = int(np.clip(len(null.shuffled) ** 0.5, 5, 30))
            counts, edges = np.histogram(null.shuffled, bins)
            pen = pg.mkPen(self.theme.paper)
            bars = pg.BarGraphItem(
                x0=edges[:-1], x1=edges[1:], height=counts, brush=self.theme.faded, pen=pen
            )
            top = 1.05 * counts.max()
            line = style.line([null.observed] * 2, [0, top], self.theme.accent, 3, smooth=False)
            plot.addItem(bars)
            plot.addItem(line)
            ends = *edges, null.observed
            plot.setXRange(min(ends), max(ends), padding=0.06)
            plot.setYRange(0, top, padding=0)
            self.bars.append(bars)
            self.lines.append(line)
