"""A classifier's confusion matrices."""

import numpy as np
import pyqtgraph as pg

from dgapp.figures import style
from dgapp.figures.boxes import Boxes
from dgapp.figures.panels import PanelsFigure
from dgapp.parts.charts import ConfusionChart
from dgapp.parts.csv_text import Rows

_SHADES = pg.ColorMap(None, ["#f7fbff", "#08519c"])


class ConfusionFigure(PanelsFigure):
    def __init__(self, chart: ConfusionChart) -> None:
        super().__init__(chart.title, "", [each.heading for each in chart.matrices])
        self._matrices = chart.matrices
        for number, (_, groups, counts) in enumerate(chart.matrices):
            plot = self.add_panel(number, "Classified as", "Diagnosis")
            plot.invertY()
            names = [*enumerate(style.wrapped(group, 62) for group in groups)]
            for side in ("left", "bottom"):
                style.name_ticks(plot, side, names)
            for (i, j), share in np.ndenumerate(counts / counts.sum(axis=1, keepdims=True)):
                plot.addItem(Boxes(j - 0.49, i - 0.49, 0.98, 0.98, [_SHADES.map(share, "qcolor")]))
                ink = "#ffffff" if share > 0.55 else "#000000"
                style.write(plot.vb, f"{counts[i, j]:,}", ink, j, i, (0.5, 0.85))
                style.write(plot.vb, f"({share:.0%})", ink, j, i, (0.5, 0.15))
            plot.setRange(xRange=(-0.5, 1.5), yRange=(-0.5, 1.5), padding=0)

    def numbers(self) -> Rows:
        rows: Rows = [["groups", "diagnosis", "classified as", "n"]]
        for _, groups, counts in self._matrices:
            pair = " vs ".join(groups)
            rows += ([pair, groups[i], groups[j], n] for (i, j), n in np.ndenumerate(counts))
        return rows
