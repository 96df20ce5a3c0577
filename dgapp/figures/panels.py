"""A figure of several square plots, in as many rows as its width calls for."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt

from dgapp.figures.figure import MARGIN, Figure
from dgapp.figures.text import Text

_NARROWEST, _WIDEST_PRINTED = 215, 270  # a panel's pixels


class PanelsFigure(Figure):
    def __init__(self, title: str, note: str, headings: Sequence[str]) -> None:
        super().__init__(title, note)
        self._headings = [Text(each, self.theme.ink) for each in headings]
        self._across = max(1, min(len(headings), int(self.theme.width // _NARROWEST)))
        self._down = -(-len(headings) // self._across)
        self.plots: list[Any] = []
        for column in (0, self._across + 1):  # margins, which keep the panels square and centred
            self.body.addItem(pg.GraphicsWidget(), 1, column)
        for part in (self.ci, self.body):
            part.geometryChanged.connect(self._share_the_width)

    def add_panel(self, number: int, bottom: str, left: str) -> Any:
        row, column = divmod(number, self._across)
        self.body.addItem(self._headings[number], 2 * row, column + 1)
        self.plots.append(self.add_plot(bottom, left, 2 * row + 1, column + 1))
        return self.plots[-1]

    def add_unit_square(self, number: int, bottom: str, left: str) -> Any:
        """Return a panel whose axes run from 0 to 1, with its diagonal."""
        plot = self.add_panel(number, bottom, left)
        plot.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.02)
        for axis in map(plot.getAxis, ("left", "bottom")):
            axis.setTicks([[(k / 2, f"{k / 2:g}") for k in range(3)]])
            axis.setStyle(hideOverlappingLabels=False)  # or a small one loses its 0 and 1
        dashes = pg.mkPen(self.theme.muted, style=Qt.PenStyle.DashLine)
        plot.addItem(pg.PlotCurveItem([0, 1], [0, 1], pen=dashes, antialias=True))
        return plot

    def _beyond_square(self, width: float) -> float:
        """Return by how much a panel of this width is higher than that."""
        plot, heading = self.plots[0], max(each.height_at(width) for each in self._headings)
        return heading + self.around(plot, width) - plot.getAxis("left").maximumWidth() - 12

    def body_height(self, width: float) -> float:
        each = min(_WIDEST_PRINTED, width / self._across)
        return self._down * (each + self._beyond_square(each))

    def _share_the_width(self) -> None:
        whole = self.ci.width() - 2 * MARGIN  # the body is no wider than its columns were
        most = (whole - 2 * self._across - 2) / self._across
        each = max(100, min(most, self.body.height() / self._down - self._beyond_square(most)))
        widths = [(most - each) * self._across / 2, *[each] * self._across]
        for column, width in enumerate([*widths, widths[0]]):
            self.body.layout.setColumnPreferredWidth(column, max(0, width))
            self.body.layout.setColumnMaximumWidth(column, max(0, width))
