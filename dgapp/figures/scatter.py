"""One score against another, by diagnosis: the DSCCA paper's Fig. 2."""

import html
from collections.abc import Sequence
from typing import NamedTuple

import pyqtgraph as pg

from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import Cohort
from dgapp.figures import style
from dgapp.figures.figure import Figure, Text

_SYMBOLS = ("o", "s", "t1", "d", "p")  # five shapes and six colours tell thirty groups apart


class Panel(NamedTuple):
    title: str
    scores: Floats  # people by two
    held_out: Mask


class ScatterFigure(Figure):
    def __init__(
        self, title: str, cohort: Cohort, axes: tuple[str, str], panels: Sequence[Panel]
    ) -> None:
        super().__init__(title)
        self.training: list[pg.ScatterPlotItem] = []  # of the first panel, by group
        self.held_out: list[pg.ScatterPlotItem] = []
        small = len(cohort) > 400 or len(panels) > 1
        for column, panel in enumerate(panels):
            self.body.addItem(Text(panel.title, self.theme.ink), 0, column)
            plot = self.add_plot(axes[0], axes[1] if column == 0 else "", 1, column)
            for held, items in ((False, self.training), (True, self.held_out)):
                for number in range(len(cohort.groups)):
                    points = self._points(number, held, small)
                    rows = (panel.held_out == held) & (cohort.diagnosis == number)
                    points.setData(*panel.scores[rows].T)
                    plot.addItem(points)
                    items += [points] * (column == 0)
            low, high = panel.scores.min(axis=0), panel.scores.max(axis=0)
            low, high = low - (low == high), high + (low == high)
            plot.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.05)

        legend = pg.LegendItem(labelTextColor=self.theme.ink, colCount=1 + len(cohort.groups) // 12)
        for number, group in enumerate(cohort.groups):
            legend.addItem(
                self._points(number, True, False), html.escape(style.shortened(group, 24))
            )
        if not panels[0].held_out.all():
            for name in ("Training", "Held out"):
                legend.addItem(self._points(None, name == "Held out", False), name)
        legend.setEnabled(False)  # or a click on it would hide a group
        box = self.body.addViewBox(1, len(panels), enableMouse=False, enableMenu=False)
        box.setFixedWidth(legend.boundingRect().width() + 6)
        legend.setParentItem(box)
        legend.anchor((0, 0), (0, 0))

    def _points(self, group: int | None, held_out: bool, small: bool) -> pg.ScatterPlotItem:
        colour = self.theme.muted if group is None else style.group_colour(group)
        symbol = _SYMBOLS[(group or 0) % len(_SYMBOLS)]
        if held_out:
            pen = pg.mkPen(self.theme.paper if small else self.theme.ink, width=0.7)
            return pg.ScatterPlotItem(symbol=symbol, size=8 if small else 11, pen=pen, brush=colour)
        pen, clear = pg.mkPen(colour), pg.mkBrush(None)
        return pg.ScatterPlotItem(symbol=symbol, size=5 if small else 7, pen=pen, brush=clear)
