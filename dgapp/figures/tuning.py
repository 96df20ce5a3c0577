"""The inner folds' score at every setting that was tried, and the one that was chosen."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from dgapp.core.arrays import Floats
from dgapp.crossval.fitted import Tuning
from dgapp.figures import style
from dgapp.figures.figure import Figure, data_point
from dgapp.figures.heat_maps import cells, matrix_rows
from dgapp.figures.scale import Scale
from dgapp.parts.csv_text import Rows

_SKIPPED = "#80808030"  # a faint grey on either theme


def _setting(values: Floats) -> str:
    """Return a setting as text. A canonical method has a value for each side."""
    return " / ".join(
        f"{value:.2g}" if value < 10 else f"{value:.0f}" for value in np.atleast_1d(values)
    )


class TuningFigure(Figure):
    def __init__(self, title: str, tuning: Tuning, score: str) -> None:
        self._tuning, (g, s), scores = tuning, tuning.chosen, tuning.scores
        two_sided = tuning.sparsity.ndim > 1
        self._guidance = [_setting(np.unique(each)) for each in tuning.guidance]
        note = f"The ring marks the choice: guidance {self._guidance[g]}, sparsity "
        super().__init__(title, f"{note}{_setting(tuning.sparsity[s])}.")
        sides = " (X above, Y below)" if two_sided else ""
        self.plot = self.add_plot(f"Sparsity{sides}, from few measures to many", "Guidance")
        low, high = np.nanmin(scores), np.nanmax(scores)
        self._scale = Scale(score, low, high if high - low > 1e-6 else low + 0.01)
        self.cells = cells(np.nan_to_num(scores), self._scale, np.ones(scores.shape, dtype=bool))
        for skipped in np.flatnonzero(np.isnan(scores)):
            self.cells.colours[skipped] = pg.mkColor(_SKIPPED)
        self.plot.addItem(self.cells)
        for colour, width in (("#000000", 5), ("#ffffff", 2)):
            pen = pg.mkPen(colour, width=width)
            self.ring = pg.ScatterPlotItem([s], [g], size=17, pen=pen, brush=pg.mkBrush(None))
            self.plot.addItem(self.ring)
        names = [_setting(each).replace(" / ", "\n") for each in tuning.sparsity]
        step = 1 + int(
            len(names) * (max(map(style.text_width, names)) + 6) / (self.theme.width - 90)
        )
        style.name_ticks(self.plot, "bottom", list(enumerate(names))[::step])
        style.name_ticks(self.plot, "left", list(enumerate(self._guidance)))
        rows, columns = scores.shape
        self.plot.setRange(xRange=(-0.5, columns - 0.5), yRange=(-0.5, rows - 0.5), padding=0)
        self.add_colour_bar(self._scale)

    def numbers(self) -> Rows:
        columns = [f"sparsity {_setting(each)}" for each in self._tuning.sparsity]
        return matrix_rows("guidance", self._guidance, columns, self._tuning.scores)

    def body_height(self, width: float) -> float:
        return max(80, 22 * len(self._guidance)) + self.around(self.plot, width)

    def describe(self, point: QPointF) -> str:
        if (found := data_point(self.plot.vb, point)) is None:
            return ""
        scores = self._tuning.scores
        g, s = np.clip([round(found.y()), round(found.x())], 0, np.array(scores.shape) - 1)
        setting = f"Guidance {self._guidance[g]}, sparsity {_setting(self._tuning.sparsity[s])}"
        return f"{setting}: {'not tried' if np.isnan(scores[g, s]) else f'{scores[g, s]:.3f}'}"
