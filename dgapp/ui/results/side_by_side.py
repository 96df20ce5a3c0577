"""Two runs side by side."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from dgapp.core.features import Quantity, Shown, feature_rows
from dgapp.core.project import Run
from dgapp.figures.figure import Figure
from dgapp.figures.mosaic import MosaicFigure
from dgapp.figures.weight_maps import Look, weight_maps
from dgapp.reports.run_tables import comparison_table
from dgapp.reports.weight_figures import bars, brain_title
from dgapp.ui import preferences
from dgapp.ui.controls import Choice
from dgapp.ui.results.figure_box import FigureBox
from dgapp.ui.results.view import headline_labels
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import column, row, stacked


class SideBySide(QWidget):
    def __init__(self, runs: Sequence[Run], first: Run) -> None:
        super().__init__()
        self.choices = [Choice(f"{side} run", lambda _: self._show()) for side in ("Left", "Right")]
        other = next(run for run in runs if run is not first)
        for choice, run in zip(
            self.choices, sorted((first, other), key=runs.index, reverse=True), strict=True
        ):
            choice.offer({each.name: each for each in runs}, run)
        self._layout = column(row(*self.choices))
        self._content = QWidget()
        self._layout.addWidget(self._content, 1)
        self.setLayout(self._layout)
        self._show()

    def _show(self) -> None:
        first, second = runs = [choice.value for choice in self.choices]
        self.setProperty("simulated", any(run.result.cohort.simulated for run in runs))
        grid = QGridLayout()
        grid.setHorizontalSpacing(16)
        for number, run in enumerate(runs):
            grid.addWidget(headline_labels(run.result, "")[0], 0, number)
            grid.setColumnStretch(number, 1)
            drawn = any(f.region for block in run.result.cohort.blocks for f in block.features)
            for line, make in enumerate([_bars, _mosaic][: 1 + drawn], start=2):
                box = FigureBox(partial(make, run))
                box.setFixedHeight(360)
                grid.addLayout(
                    column(box, row(None, box.copy_button, box.save_button)), line, number
                )
        table = comparison_table((first.name, second.name), (first.result, second.result))
        grid.addWidget(titled_table(table), 1, 0, 1, 2)
        old, self._content = self._content, stacked(grid)
        self._layout.replaceWidget(old, self._content)
        old.deleteLater()


def _bars(run: Run) -> Figure:
    return bars(run.result, Shown(), feature_rows(run.result, Shown()), run.name)


def _mosaic(run: Run) -> Figure:
    result, look = run.result, Look(radiological=preferences.recall("radiological", False))
    weights, *_ = weight_maps(result.cohort, feature_rows(result, Shown()), Quantity.WEIGHT)
    return MosaicFigure(brain_title(result, run.name, weights, look), weights, look, 2)
