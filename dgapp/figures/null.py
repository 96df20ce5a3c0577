"""What a permutation test found by chance, beside what was observed."""

import numpy as np

from dgapp.figures import style
from dgapp.figures.boxes import Boxes
from dgapp.figures.figure import Figure
from dgapp.figures.text import Text
from dgapp.parts.charts import NullChart
from dgapp.parts.csv_text import Rows


class NullFigure(Figure):
    def __init__(self, chart: NullChart) -> None:
        super().__init__(chart.title, "Grey: the permuted data. Line: the observed value.")
        self.bars, self.lines, self._panels = [], [], chart.panels
        for column, null in enumerate(chart.panels):
            self.body.addItem(Text(null.title, self.theme.ink), 0, column)
            plot = self.add_plot(null.axis, "" if column else "Permutations", 1, column)
            bins = int(np.clip(len(null.shuffled) ** 0.5, 5, 30))
            counts, edges = np.histogram(null.shuffled, bins)
            bars = Boxes(edges[:-1], 0, 0.94 * np.diff(edges), counts, [self.theme.faded] * bins)
            top = 1.05 * counts.max()
            line = style.line([null.observed] * 2, [0, top], self.theme.accent, 3, smooth=False)
            plot.addItem(bars)
            plot.addItem(line)
            ends = *edges, null.observed
            plot.setXRange(min(ends), max(ends), padding=0.06)
            plot.setYRange(0, top, padding=0)
            self.bars.append(bars)
            self.lines.append(line)

    def numbers(self) -> Rows:
        rows: Rows = [["panel", "data", "r"]]
        for null in self._panels:
            rows.append([null.title, "observed", null.observed])
            rows += ([null.title, "permuted", r] for r in null.shuffled.tolist())
        return rows

    def body_height(self, width: float) -> float:
        return 230
