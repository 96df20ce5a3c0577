"""One score against another, by diagnosis: the DSCCA paper's Fig. 2."""

import html

import numpy as np
import pyqtgraph as pg

from dgapp.figures import style
from dgapp.figures.figure import Text
from dgapp.figures.people import PeopleFigure
from dgapp.parts.charts import ScatterChart


class ScatterFigure(PeopleFigure):
    def __init__(self, chart: ScatterChart) -> None:
        super().__init__(chart.title, chart.cohort)
        cohort, axes, panels = chart.cohort, chart.axes, chart.panels
        by = chart.coloured_by
        groups, members = (by.levels, by.values) if by else (cohort.groups, cohort.diagnosis)
        self.training: list[pg.ScatterPlotItem] = []  # of the first panel, by group
        self.held_out: list[pg.ScatterPlotItem] = []
        small = len(cohort) > 400 or len(panels) > 1
        for column, panel in enumerate(panels):
            self.body.addItem(Text(panel.title, self.theme.ink), 0, column)
            plot = self.add_plot(axes[0], axes[1] if column == 0 else "", 1, column)
            for held, items in ((False, self.training), (True, self.held_out)):
                for number in range(len(groups)):
                    points = self._points(number, held, small)
                    rows = (panel.held_out == held) & (members == number)
                    points.setData(*panel.scores[rows].T)
                    plot.addItem(points)
                    if column == 0:
                        items.append(points)
            self.add_people(plot, panel.scores, np.arange(len(cohort)), chart.standing_out)
            low, high = panel.scores.min(axis=0), panel.scores.max(axis=0)
            low, high = low - (low == high), high + (low == high)
            plot.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.05)

        names = [html.escape(style.shortened(group, 24)) for group in groups]
        legend = [(self._points(number, True, False), name) for number, name in enumerate(names)]
        if not panels[0].held_out.all():
            for name in ("Training", "Held out"):
                legend.append((self._points(None, name == "Held out", False), name))
        if len(chart.standing_out):
            legend.append((self.rings(), "Stands out"))
        box = self.add_legend(legend, 1, len(panels), columns=1 + len(names) // 12)
        box.setMaximumWidth(box.minimumWidth())

    def _points(self, group: int | None, held_out: bool, small: bool) -> pg.ScatterPlotItem:
        colour = self.theme.muted if group is None else style.group_colour(group)
        symbol = style.SYMBOLS[(group or 0) % len(style.SYMBOLS)]
        if held_out:
            pen = pg.mkPen(self.theme.paper if small else self.theme.ink, width=0.7)
            return pg.ScatterPlotItem(symbol=symbol, size=8 if small else 11, pen=pen, brush=colour)
        pen, clear = pg.mkPen(colour), pg.mkBrush(None)
        return pg.ScatterPlotItem(symbol=symbol, size=5 if small else 7, pen=pen, brush=clear)
