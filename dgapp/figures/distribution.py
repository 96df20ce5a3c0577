"""A value for each participant, by genotype and by diagnosis."""

from collections.abc import Iterator

import numpy as np
import pyqtgraph as pg

from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.notice import sentences
from dgapp.figures import style, themes
from dgapp.figures.axes import logarithmic_ticks
from dgapp.figures.people import PeopleFigure
from dgapp.parts.charts import DistributionChart
from dgapp.parts.csv_text import Rows
from dgapp.parts.tables import decimals_for

_MOST_POINTS = 300  # in one line; the box is always of everyone
_FEWEST_FOR_QUARTILES = 10  # with fewer, the three numbers would all but list the people
LEGEND = "Boxes show the median and quartiles, and points are participants."
_SAMPLED = f"A row has at most {_MOST_POINTS} points."


def target_groups(cohort: Cohort) -> Iterator[tuple[str, Mask]]:
    """Yield the name and members of each genotype or, for a measurement, of each tertile."""
    if not cohort.target:
        return
    name, target, allele = cohort.target.name, cohort.target.values, cohort.target.allele
    values = np.unique(target)
    if allele and cohort.target.type == "alleles" and len(values) <= 3:
        yield from ((f"{value:g} × {allele}", target == value) for value in values)
    elif len(values) <= 4:
        yield from ((f"{name} {value:g}", target == value) for value in values)
    else:
        # Ties stay together, so a score with a ceiling may give only two groups.
        ordered = np.sort(target)
        decimals = 0 if (ordered % 1 == 0).all() else max(0, decimals_for(ordered) - 1)
        ranks = (ordered.searchsorted(target) + ordered.searchsorted(target, "right")) / 2
        for third in np.unique(thirds := 3 * ranks // len(cohort)):
            # The outer ends would be single people's values.
            own = target[thirds == third]
            low, high = (f"{end:,.{decimals}f}" for end in (own.min(), own.max()))
            ends = {thirds.min(): f"up to {high}", thirds.max(): f"from {low}"}
            span = ends.get(third, " to ".join(dict.fromkeys((low, high))))
            words = f"{('Low', 'Middle', 'High')[int(third)]} score"
            yield words if cohort.polygenic else f"{name} {span}", thirds == third


class DistributionFigure(PeopleFigure):
    def __init__(self, chart: DistributionChart) -> None:
        note = sentences(LEGEND, _SAMPLED if len(chart.cohort) > _MOST_POINTS else "")
        shown = chart.legend or themes.current.printed
        super().__init__(chart.title, chart.cohort, note if shown else "")
        cohort, values, self.plot = chart.cohort, chart.values, self.add_plot(chart.axis)
        self.plot.invertY()
        self.quartiles: dict[str, Floats] = {}
        self._chart, self._sizes = chart, dict[str, int]()
        by_target = target_groups(cohort) if chart.by_target else ()
        lines = [(name, rows, self.theme.muted) for name, rows in by_target]
        gap = len(lines)
        lines += [
            (name, cohort.group == number, style.group_colour(number))
            for number, name in enumerate(cohort.groups)
        ]
        rng, ticks = np.random.default_rng(0), []
        for number, (name, rows, colour) in enumerate(lines):
            people = np.flatnonzero(rows & ~np.isnan(values))
            own, y = values[people], number + (0.4 if 0 < gap <= number else 0)
            ticks.append((y, f"{name} (n = {own.size:,})"))
            if own.size:
                self._add_points(y, chart, people, colour, rng)
                self._add_box(y, own)
                self.quartiles[name] = np.percentile(own, [25, 50, 75])
                self._sizes[name] = own.size
        self._rows, self._name_height = len(ticks), style.name_ticks(self.plot, "left", ticks)
        if gap:
            self.plot.addItem(pg.InfiniteLine(gap - 0.3, 0, pen=pg.mkPen(self.theme.faded)))
        low, high = np.nanmin(values), np.nanmax(values)
        self.plot.setXRange(low - (low == high), high + (low == high), padding=0.03)
        if chart.in_logs:
            self.plot.getAxis("bottom").setTicks([logarithmic_ticks(low, high)])
        self.plot.setYRange(-0.55, ticks[-1][0] + 0.55, padding=0)

    def body_height(self, width: float) -> float:
        return self._rows * max(24, self._name_height + 4) + 12 + self.around(self.plot, width)

    def least_body_height(self, width: float) -> float:
        return (self._rows + 0.5) * self._name_height + self.around(self.plot, width)

    def numbers(self) -> Rows:
        rows: Rows = [["group", "n", "lower quartile", "median", "upper quartile"]]
        for name, own in self.quartiles.items():
            shown = self._as_shown(own) if self._sizes[name] >= _FEWEST_FOR_QUARTILES else []
            rows.append([name, self._sizes[name], *shown])
        return rows

    def people_numbers(self) -> Rows:
        cohort, values = self.cohort, self._as_shown(self._chart.values)
        groups = (cohort.groups[k] for k in cohort.group)
        people = zip(cohort.ids, groups, values, strict=True)
        rows: Rows = [["id", "group", self._chart.axis], *map(list, people)]
        for target in cohort.targets:
            for row, value in zip(rows, [target.name, *target.values], strict=True):
                row.append(value)
        return rows

    def _as_shown(self, values: Floats) -> list[float]:
        return (np.exp(values) if self._chart.in_logs else values).tolist()

    def _add_points(
        self,
        y: float,
        chart: DistributionChart,
        people: Ints,
        colour: str,
        rng: np.random.Generator,
    ) -> None:
        # Evenly through the sorted values, so that the extremes are always drawn.
        picks = np.linspace(0, len(people) - 1, min(len(people), _MOST_POINTS)).round().astype(int)
        ordered = people[np.argsort(chart.values[people], kind="stable")]
        rows = ordered[np.union1d(picks, np.flatnonzero(np.isin(ordered, chart.marked)))]
        pale = pg.mkColor(colour)
        pale.setAlpha(80 if self.theme.dark else 130)
        places = np.column_stack([chart.values[rows], y + rng.uniform(-0.26, 0.26, len(rows))])
        self.plot.addItem(pg.ScatterPlotItem(*places.T, size=4, pen=None, brush=pale))
        self.add_people(self.plot, places, rows, chart.marked)

    def _add_box(self, y: float, values: Floats) -> None:
        low, middle, high = np.percentile(values, [25, 50, 75])
        corners = [low, high, high, low, low], y + 0.35 * np.array([-1, -1, 1, 1, -1])
        self.plot.addItem(style.line(*corners, self.theme.ink, smooth=False))
        median = [middle] * 2, [y - 0.35, y + 0.35]
        self.plot.addItem(style.line(*median, self.theme.ink, 2.5, smooth=False))
