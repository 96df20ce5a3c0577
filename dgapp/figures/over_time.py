"""Fitted trajectories, and curves of the time to an event, with a panel for each level."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyqtgraph as pg

from dgapp.core.notice import sentences
from dgapp.figures import style, themes
from dgapp.figures.axes import logarithmic_ticks, make_room_for_ticks
from dgapp.figures.figure import Figure
from dgapp.figures.fit import band, pale
from dgapp.figures.keys import LINE, Entry
from dgapp.figures.text import Text
from dgapp.parts.charts import IncidenceChart, TrajectoryChart
from dgapp.parts.csv_text import Rows

_TIME = "Years since baseline"
_MOST_ACROSS = 3


class _Panels(Figure):
    def add_panels(self, headings: Iterable[str], bottom: str, left: str) -> list[Any]:
        """Return a plot under each heading. Each row of them leaves a row of the layout free."""
        headings, plots = [*headings], []
        self.across = 2 if len(headings) == 4 else min(len(headings), _MOST_ACROSS)
        self.down = -(-len(headings) // self.across)
        for number, heading in enumerate(headings):
            row, column = divmod(number, self.across)
            if heading:
                self.body.addItem(Text(heading, self.theme.ink), 3 * row, column)
            plots.append(self.add_plot(bottom, "" if column else left, 3 * row + 1, column))
        return plots

    def least_body_height(self, width: float) -> float:
        return self.down * super().least_body_height(width)


class TrajectoryFigure(_Panels):
    """Single people's lines are drawn on screen, and never in print."""

    def __init__(self, chart: TrajectoryChart) -> None:
        super().__init__(chart.title, chart.note * themes.current.printed)
        self.chart, self.people = chart, list[pg.PlotCurveItem]()
        plots = self.add_panels(chart.panels, _TIME, chart.ruler.name)
        every = [each for panel in chart.panels.values() for each in panel]
        ends = np.concatenate([part for each in every for part in (each.fit.low, each.fit.high)])
        if not self.theme.printed:  # most of them, so that the fits stay legible
            seen = np.concatenate([each.people[:, 1] for each in every])
            ends = np.r_[ends, np.nanquantile(seen, [0.05, 0.95])]
        low, high = np.nanmin(ends), np.nanmax(ends)
        years = np.nanmax([0.1, *(each.fit.x[-1] for each in every)])
        for plot, panel in zip(plots, chart.panels.values(), strict=True):
            for number, (fit, people) in enumerate(panel):
                colour, known = style.group_colour(number), np.isfinite(fit.low)
                if not self.theme.printed and len(people):
                    pen = pg.mkPen(pale(colour, 45))
                    self.people.append(pg.PlotCurveItem(*people.T, pen=pen, connect="finite"))
                    plot.addItem(self.people[-1])
                x, mean, below, above = (each[known] for each in fit[:4])
                line = style.line(x, mean, colour, 2.4)
                for item in (band(np.c_[x, below], np.c_[x, above], colour), line):
                    item.setZValue(2)
                    plot.addItem(item)
            plot.setRange(xRange=(0, years), yRange=(low, high + (low == high)), padding=0.04)
            axis = plot.getAxis("left")
            if chart.ruler.in_logs:
                axis.setTicks([logarithmic_ticks(low, high)])
            make_room_for_ticks(axis, low, high, chart.ruler.in_logs)
        rates = [each.fit.effect * (len(plots) == 1) for each in every]
        self.add_key(
            Entry(sentences(name + ":" * bool(rate), rate), style.group_colour(k), LINE)
            for k, (name, rate) in enumerate(zip(chart.groups, rates, strict=False))
        )

    def body_height(self, width: float) -> float:
        return self.down * min(280, 110 + 0.4 * width / self.across**0.5)

    def numbers(self) -> Rows:
        chart = self.chart
        rows: Rows = [["panel", "group", "years", chart.ruler.name, "low", "high"]]
        for heading, panel in chart.panels.items():
            for name, (fit, _) in zip(chart.groups, panel, strict=True):
                values = (chart.ruler.shown(each).tolist() for each in fit[1:4])
                rows += ([heading, name, *own] for own in zip(fit.x.tolist(), *values, strict=True))
        return rows


class IncidenceFigure(_Panels):
    """Under each panel stand the numbers at risk, in the curves' colours."""

    def __init__(self, chart: IncidenceChart) -> None:
        super().__init__(chart.title, chart.note * themes.current.printed)
        self.chart = chart
        plots = self.add_panels(chart.panels, *chart.axes)
        curves = [each for panel in chart.panels.values() for each in panel]
        top = max(0.1, *(each.shares.max(initial=0) for each in curves))
        end = max(chart.ticks[-1], *(each.times.max(initial=0) for each in curves))
        margin = 0.05 * end * self.across**0.5  # for half of the first and last numbers
        self._table_height = (len(chart.groups) + 1) * style.line_height() + 4
        for number, (plot, panel) in enumerate(zip(plots, chart.panels.values(), strict=True)):
            row, column = divmod(number, self.across)
            table = self.add_plot("", "", 3 * row + 2, column)
            table.hideAxis("bottom")
            table.getAxis("left").line_up_with(plot.getAxis("left"))
            table.getAxis("left").setTicks([])
            table.getAxis("left").setPen(None)
            table.layout.setContentsMargins(2, 0, 14, 0)
            table.setFixedHeight(self._table_height)
            table.setRange(
                xRange=(-margin, end + margin), yRange=(-len(panel) - 0.5, 0.5), padding=0
            )
            style.write(table.vb, "Number at risk", self.theme.muted, -margin, 0, (0, 0.5))
            for k, (times, shares, at_risk) in enumerate(panel):
                colour, x, y = style.group_colour(k), times.repeat(2)[1:], shares.repeat(2)[:-1]
                plot.addItem(style.line(x, 100 * y, colour, 2))
                for tick, count in zip(chart.ticks, at_risk.tolist(), strict=True):
                    style.write(table.vb, f"{count:,}", colour, tick, -1 - k, (0.5, 0.5))
            plot.setXRange(-margin, end + margin, padding=0)
            plot.setYRange(0, 100 * top, padding=0.04)
            plot.getAxis("bottom").setTicks([[(tick, f"{tick:,g}") for tick in chart.ticks]])
        self.add_key(
            Entry(name, style.group_colour(k), LINE) for k, name in enumerate(chart.groups)
        )

    def body_height(self, width: float) -> float:
        return self.down * (min(250, 100 + 0.35 * width / self.across**0.5) + self._table_height)

    def least_body_height(self, width: float) -> float:
        return super().least_body_height(width) + self.down * self._table_height

    def numbers(self) -> Rows:
        """They are given at the ticks, since each step is one person's."""
        chart = self.chart
        rows: Rows = [["panel", "group", *chart.axes, "at risk"]]
        for heading, panel in chart.panels.items():
            for name, (times, shares, at_risk) in zip(chart.groups, panel, strict=True):
                for tick, count in zip(chart.ticks.tolist(), at_risk.tolist(), strict=True):
                    drawn = len(times) and tick <= times[-1]
                    share = 100 * shares[times.searchsorted(tick, "right") - 1] if drawn else np.nan
                    rows.append([heading, name, tick, share, count])
        return rows
