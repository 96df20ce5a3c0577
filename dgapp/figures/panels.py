"""A figure of several square plots, in as many rows as its width calls for."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg

from dgapp.figures.figure import Figure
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
        self.body.geometryChanged.connect(self._share_the_width)

    def add_panel(self, number: int, bottom: str, left: str) -> Any:
        row, column = divmod(number, self._across)
        self.body.addItem(self._headings[number], 2 * row, column + 1)
        self.plots.append(self.add_plot(bottom, left, 2 * row + 1, column + 1))
        return self.plots[-1]

    def _beyond_square(self, width: float) -> float:
        """Return by how much a panel of this width is higher than that."""
        plot, heading = self.plots[0], max(each.height_at(width) for each in self._headings)
        return heading + self.around(plot, width) - plot.getAxis("left").maximumWidth() - 12

    def body_height(self, width: float) -> float:
        each = min(_WIDEST_PRINTED, width / self._across)
        return self._down * (each + self._beyond_square(each))

    def _share_the_width(self) -> None:
        most = (self.body.width() - 2 * self._across - 2) / self._across
        each = max(100, min(most, self.body.height() / self._down - self._beyond_square(most)))
        widths = [(most - each) * self._across / 2, *[each] * self._across]
        for column, width in enumerate([*widths, widths[0]]):
            self.body.layout.setColumnPreferredWidth(column, max(0, width))
            self.body.layout.setColumnMaximumWidth(column, max(0, width))
