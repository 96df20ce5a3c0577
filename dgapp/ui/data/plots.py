"""The tabs that plot the data: a block's samples, and one measure's values."""

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from dgapp.core.arrays import Floats
from dgapp.figures import distribution
from dgapp.figures.distribution import DistributionFigure
from dgapp.figures.figure import EmptyFigure, Figure
from dgapp.figures.people import Person
from dgapp.figures.scatter import ScatterFigure
from dgapp.parts.charts import DistributionChart, Panel, ScatterChart
from dgapp.prepare.changes import Changes
from dgapp.prepare.logarithm import Logarithm
from dgapp.prepare.pipeline import only
from dgapp.reports.figures.groupings import groupings
from dgapp.reports.tables.private_tables import outlier_table, standing_out_table
from dgapp.ui.data.people_list import PeopleList
from dgapp.ui.shared.controls import Choice, captioned
from dgapp.ui.shared.figure_box import FigureBox, ScrollingFigureBox
from dgapp.ui.shared.study_editor import StudyEditor
from dgapp.ui.shared.widgets import column, label, row, scrolling, split
from dgapp.workspace.review import BlockReview, Review

Memory = dict[str, Any]  # what each list showed, by its name: it outlasts a new reading of the data

_SAMPLES_HELP = (
    "Each point is a person, and similar people lie close together. Point at one to see who it is. "
    "If plates or sites form separate clouds, adjust for them under Covariates. A column is "
    "offered for colouring once it is ticked there, even if only for Table 1."
)


class _PlotTab(QWidget):
    def __init__(self, review: Review, memory: Memory) -> None:
        super().__init__()
        self._review, self._cohort, self._memory = review, review.cohort, memory
        self.block = self._choice("Block", self._show_block, 10)
        self._offer(self.block, review.blocks.keys())

    @property
    def _shown(self) -> BlockReview:
        return self._review.blocks[self.block.value]

    def _show_block(self) -> None:
        raise NotImplementedError

    def _choice(self, name: str, chosen: Callable[[], None], width: int) -> Choice:
        def choose(value: object) -> None:
            self._memory[name] = value
            chosen()

        return Choice(name, choose, width)

    def _offer(self, choice: Choice, options: Mapping[str, Any] | Iterable[str]) -> None:
        choice.offer(options, self._memory.get(choice.accessibleName()))
        choice.setCurrentIndex(max(0, choice.currentIndex()))


class SamplesTab(_PlotTab):
    def __init__(self, review: Review, memory: Memory, editor: StudyEditor) -> None:
        super().__init__(review, memory)
        self._groupings, self.box = groupings(self._cohort), FigureBox(self._figure)
        self.colour = self._choice("Colour by", self.box.redraw, 10)
        self.stage = self._choice("Values to show", self.box.redraw, 14)
        self.axes = self._choice("Components", self.box.redraw, 6)
        self._offer(self.colour, self._groupings.keys())
        self._offer(self.stage, {"As analysed": True, "Before adjustment": False})
        self.list = PeopleList("Leave out", lambda number: editor.leave_out(self._person(number)))
        self.list.selected.connect(lambda number: self.box.select(self._person(number)))
        if "Block" not in memory:
            counts = [len(each.standing_out) for each in review.blocks.values()]
            self.block.setCurrentIndex(int(np.argmax(counts)))
        memory["Block"] = self.block.value
        toolbar = row(
            captioned("Block:", self.block),
            captioned("Colour by:", self.colour),
            captioned("Values:", self.stage),
            captioned("Components:", self.axes),
            None,
            self.box.copy_button,
            self.box.save_button,
            spacing=12,
        )
        plot = column(self.box, label(_SAMPLES_HELP, "muted"), grow=self.box)
        body = split(plot, self.list, (2, 1))
        self.setLayout(column(toolbar, body, grow=body, margin=10))
        self._show_block()

    def _person(self, number: int) -> Person:
        return Person(self._shown.cohort, int(self._shown.standing_out[number]))

    def _show_block(self) -> None:
        shown = self._shown
        pairs = combinations(range(len(shown.unadjusted.shares)), 2)
        self._offer(self.axes, {f"{a + 1} and {b + 1}": (a, b) for a, b in pairs})
        self.list.show_table(standing_out_table(shown.cohort, shown.samples))
        self.box.select(None)
        self.box.redraw()

    def _figure(self) -> Figure:
        shown, cohort = self._shown, self._shown.cohort
        title = f"Principal components of {shown.block.name}, {self.stage.currentText().lower()}"
        if self.axes.value is None:
            return EmptyFigure(title, "This block has only one measure. See it under Values.")
        found = shown.samples.components if self.stage.value else shown.unadjusted
        x, y = (
            f"Component {k + 1} ({found.shares[k]:.0%} of the variance)" for k in self.axes.value
        )
        panel = Panel("", found.scores[:, self.axes.value], np.ones(len(cohort), dtype=bool))
        by = self._groupings[self.colour.value]
        by = by and by.of_people(shown.people)
        return ScatterFigure(
            ScatterChart(cohort.labelled(title), cohort, (x, y), [panel], by, shown.standing_out)
        )


class ValuesTab(_PlotTab):
    def __init__(self, review: Review, memory: Memory, editor: StudyEditor) -> None:
        super().__init__(review, memory)
        self._marked: list[int] = []
        self.before, self.after = map(ScrollingFigureBox, (self._as_imported, self._as_analysed))
        self.measure = self._choice("Measure", self._show_measure, 20)
        self.measure.allow_typing()
        self.list = PeopleList("Leave out", lambda number: editor.leave_out(self._person(number)))
        self.list.show_table(outlier_table(self._cohort, review.outliers))
        self.list.selected.connect(self._show_outlier)
        measure = captioned("Measure:", self.measure)
        plots = column(row(captioned("Block:", self.block), measure, grow=measure), spacing=6)
        for box in (self.before, self.after):
            box.setToolTip(distribution.LEGEND)
            area, exports = scrolling(box), column(box.copy_button, box.save_button, None)
            plots.addLayout(row(area, exports, grow=area), 1)
        self.setLayout(split(plots, self.list, (9, 11), margin=10))
        self._show_block()

    def _person(self, number: int) -> Person:
        return Person(self._cohort, self._review.outliers.furthest[number].row)

    def _show_block(self) -> None:
        features = self._shown.block.features
        labels = {feature.label: feature.name for feature in features}
        distinct = len(labels) == len(features)
        self._offer(self.measure, labels if distinct else [feature.name for feature in features])
        self._show_measure()

    def _show_measure(self, person: Person | None = None) -> None:
        self._marked = [person.row] if person else []
        for box in (self.before, self.after):
            box.select(person)
            box.redraw()

    def _show_outlier(self, number: int) -> None:
        outlier = self._review.outliers.furthest[number]
        if outlier.feature:  # or else it is a covariate or the target
            self._memory |= {"Block": outlier.where, "Measure": outlier.feature.name}
            self._offer(self.block, self._review.blocks.keys())
            self._show_block()
        self._show_measure(self._person(number))

    def _as_imported(self) -> Figure:
        values = self._shown.block.values[:, self.measure.currentIndex()]
        return self._figure("as imported", values, "In its own units")

    def _as_analysed(self) -> Figure:
        block, samples, j = self._shown.block, self._shown.samples, self.measure.currentIndex()
        steps = {
            "logarithm": Changes.of(block, only(samples.pipeline, Logarithm)).logged[j],
            "clipping": block.clip,
            "adjustment": bool(block.covariates),
            "harmonisation": self._cohort.site is not None,
        }
        done = ", ".join(step for step, used in steps.items() if used)
        values = np.where(np.isnan(block.values[:, j]), np.nan, samples.prepared[:, j])
        return self._figure("as analysed", values, f"z-score after {done}" if done else "z-score")

    def _figure(self, stage: str, values: Floats, axis: str) -> Figure:
        feature = self._shown.block.features[self.measure.currentIndex()]
        title = self._cohort.labelled(f"{feature.label}, {stage}")
        marked, values = np.array(self._marked, dtype=np.intp), self._shown.for_everyone(values)
        chart = DistributionChart(title, self._cohort, values, axis, False, False, marked)
        return DistributionFigure(chart)
