"""What a permutation test found by chance, beside what was observed."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg

from dgapp.core.evidence import Null
from dgapp.figures.figure import Figure, Text


class NullFigure(Figure):
    def __init__(self, title: str, nulls: Mapping[str, Null], axes: tuple[str, ...]) -> None:
        super().__init__(title, "Grey: the shuffled cohorts. Line: the real one.")
        self.bars, self.lines = [], []
        for column, ((name, null), axis) in enumerate(zip(nulls.items(), axes, strict=False)):
            self.body.addItem(Text(name, self.theme.ink), 0, column)
            plot = self.add_plot(axis, "Permutations" * (column == 0), 1, column)
            bins = int(np.clip(len(null.shuffled) ** 0.5, 5, 30))
            counts, edges = np.histogram(null.shuffled, bins)
            pen = pg.mkPen(self.theme.paper)
            bars = pg.BarGraphItem(
                x0=edges[:-1], x1=edges[1:], height=counts, brush=self.theme.faded, pen=pen
            )
            top = 1.05 * counts.max()
            line = pg.PlotCurveItem(
                [null.observed] * 2, [0, top], pen=pg.mkPen(self.theme.accent, width=3)
            )
            plot.addItem(bars)
            plot.addItem(line)
            plot.setXRange(
                min(edges[0], null.observed), max(edges[-1], null.observed), padding=0.06
            )
            plot.setYRange(0, top, padding=0)
            self.bars.append(bars)
            self.lines.append(line)
