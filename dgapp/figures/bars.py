"""The largest values as ranked bars."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from dgapp.crossval.features import Quantity, Row, row_names
from dgapp.figures import style
from dgapp.figures.boxes import Boxes
from dgapp.figures.figure import Figure
from dgapp.figures.scale import Scale
from dgapp.parts.csv_text import Rows

MOST = 15


class RowsFigure(Figure):
    """A plot with a line for each feature, which can be clicked and marked."""

    def __init__(self, title: str, note: str, keys: Sequence[str], bottom: str = "") -> None:
        super().__init__(title, note)
        self.row_height = 0.0  # in pixels, that a row needs
        self.keys, self.plot = list(keys), self.add_plot(bottom)
        self.plot.invertY()
        self._mark = pg.BarGraphItem(x0=[0], x1=[0], y=[0], height=1)
        self._mark.setOpts(pen=pg.mkPen(style.SELECTED, width=2), brush=pg.mkBrush(None))
        self._mark.setZValue(5)
        self._mark.hide()
        self.plot.addItem(self._mark, ignoreBounds=True)

    def name_rows(self, names: Sequence[str], least: float = 0, share: float = 0.42) -> None:
        self.row_height = max(
            least, style.name_ticks(self.plot, "left", [*enumerate(names)], share) + 4
        )

    def body_height(self, width: float) -> float:
        return np.ptp(self.plot.viewRange()[1]) * self.row_height + self.around(self.plot, width)

    def row_at(self, point: QPointF) -> int | None:
        """Return the number of the row under a point, which may be on the row's name."""
        number = round(self.plot.vb.mapSceneToView(point).y())
        inside = self.plot.sceneBoundingRect().contains(point)
        return number if inside and 0 <= number < len(self.keys) else None

    def click(self, point: QPointF) -> None:
        if (number := self.row_at(point)) is not None:
            self.picked.emit(self.keys[number])

    def select(self, chosen: Any) -> None:
        self._mark.setVisible(bool(chosen) and chosen.key in self.keys)
        if self._mark.isVisible():
            left, right = self.plot.viewRange()[0]
            self._mark.setOpts(x0=[left], x1=[right], y=[self.keys.index(chosen.key)])


class BarsFigure(RowsFigure):
    def __init__(
        self, title: str, rows: Sequence[Row], quantity: Quantity, scale: Scale, note: str = ""
    ) -> None:
        self._names, self._scale = row_names(rows)[:MOST], scale
        self.values = values = [row.value(quantity) for row in rows[:MOST]]
        super().__init__(title, note, [row.key for row in rows[:MOST]], scale.name)
        self.name_rows(self._names)
        self.plot.setYRange(-0.6, max(len(values), 0 if self.theme.printed else 8) - 0.4, padding=0)
        self.plot.setXRange(min(0, *values), max(0, *values), padding=0.03)
        if scale.percent:
            self.plot.getAxis("bottom").setTicks([[(k / 5, f"{k / 5:.0%}") for k in range(6)]])
        colours = [style.NEGATIVE if value < 0 else style.POSITIVE for value in values]
        brushes = colours if scale.low < 0 else [self.theme.accent] * len(values)
        self.plot.addItem(Boxes(0, np.arange(len(values)) - 0.35, values, 0.7, brushes))

    def numbers(self) -> Rows:
        return [
            ["measure", self._scale.name],
            *map(list, zip(self._names, self.values, strict=True)),
        ]

    def describe(self, point: QPointF) -> str:
        i = self.row_at(point)
        return "" if i is None else f"{self._names[i]}: {self._scale.text(self.values[i])}"
