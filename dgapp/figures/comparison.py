"""Methods, or runs, side by side, with each fold's value."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from dgapp.core.arrays import Floats
from dgapp.figures import style
from dgapp.figures.figure import Figure
from dgapp.figures.heat_maps import matrix_rows
from dgapp.parts.csv_text import Rows


class ComparisonFigure(Figure):
    def __init__(
        self, title: str, values: Mapping[str, Floats], axis: str, chosen: str, chance: float
    ) -> None:
        note = (
            "Points are the cross-validation folds, and bars their mean. The dashed line is chance."
        )
        joined = " Thin lines join the same fold." if len(values) > 1 else ""
        super().__init__(title, note + joined)
        plot = self.add_plot("", axis)
        self._axis, self._names = axis, [*values]
        self.values = by_fold = np.array(list(values.values())).T
        places = np.arange(len(values)) + np.linspace(-0.12, 0.12, len(by_fold))[:, None]
        for x, y in zip(places, by_fold, strict=True):
            plot.addItem(style.line(x, y, self.theme.faded))
        for number, (name, own) in enumerate(values.items()):
            colour = self.theme.accent if name == chosen else self.theme.muted
            plot.addItem(pg.ScatterPlotItem(places[:, number], own, size=8, pen=None, brush=colour))
            ends = [number - 0.25, number + 0.25]
            plot.addItem(style.line(ends, [own.mean()] * 2, colour, 3, smooth=False))
        dashes = pg.mkPen(self.theme.muted, style=Qt.PenStyle.DashLine)
        plot.addItem(pg.InfiniteLine(chance, 0, pen=dashes))
        names = [f"{name}\n{own.mean():z.3g}" for name, own in values.items()]
        style.name_ticks(plot, "bottom", list(enumerate(names)))
        margin = 0.5 + max(0, 3 - len(values)) / 2
        plot.setXRange(-margin, len(values) - 1 + margin, padding=0)
        low, high = min(chance, by_fold.min()), max(chance, by_fold.max())
        room = 0.1 if low == high else 0
        plot.setYRange(low - room, high + room, padding=0.08)

    def numbers(self) -> Rows:
        folds = [f"Fold {k + 1}" for k in range(len(self.values))]
        return matrix_rows(self._axis, folds, self._names, self.values)

    def body_height(self, width: float) -> float:
        return 220
