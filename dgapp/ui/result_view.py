"""One result: the headline, then the brain, the features, performance and convergence."""

from PySide6.QtWidgets import QTabWidget, QWidget

from dgapp.core.notice import counted
from dgapp.core.result import Result
from dgapp.figures.bars import WeightBars
from dgapp.figures.convergence import ConvergenceFigure
from dgapp.figures.weight_maps import weight_maps
from dgapp.reports import tables
from dgapp.reports.headline import found_a_link, headline
from dgapp.ui.brain_tab import BrainTab
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import column, label, notice_labels, panel, row, scrolling

CONVERGENCE_HELP = (
    "The objective is what the solver minimises: it may jump at first, then levels off. The "
    "optimality violation says how far the weights are from the best ones, and should fall to the "
    "dashed line."
)


def _page(*parts: QWidget) -> QWidget:
    layout = column(*parts, None, margin=10)
    layout.setSpacing(12)
    return scrolling(panel(layout))


class ResultView(QWidget):
    def __init__(self, result: Result) -> None:
        super().__init__()
        self.headline = label(headline(result), "lead")
        self.tabs = QTabWidget()
        self.brain = None
        if maps := weight_maps(result):
            caution = "Simulated data. " * result.cohort.simulated
            caution += "" if found_a_link(result) else "No link found: weights may be noise. "
            self.brain = BrainTab(maps, caution)
            self.tabs.addTab(self.brain, "Brain")
        self.tabs.addTab(self._weights(result, drawn=bool(maps)), "Weights")
        performance = (
            tables.comparison_table,
            tables.block_performance_table,
            tables.explained_table,
        )
        shown = [titled_table(table) for make in performance if (table := make(result)).rows]
        self.tabs.addTab(_page(*shown), "Performance")
        self.tabs.addTab(self._convergence(result), "Convergence")
        notes = notice_labels(result.notices) or [label("There is nothing to note.", "muted")]
        self.tabs.addTab(_page(*notes), f"Notes ({len(result.notices)})")

        layout = column(self.headline, self.tabs, grow=self.tabs)
        if result.selected and not found_a_link(result):
            text = "With no link found, the selected regions and their weights may be just noise."
            layout.insertWidget(1, label(text, "warning"))
        if warnings := sum(notice.severity == "warning" for notice in result.notices):
            text = f"This result comes with {counted(warnings, 'warning')}: see the Notes tab."
            layout.insertWidget(1, label(text, "warning"))
        self.setLayout(layout)

    @staticmethod
    def _weights(result: Result, drawn: bool) -> QWidget:
        cohort, selected = result.cohort, result.selected
        if not selected:
            return _page(label("The model selected nothing, so there are no weights.", "muted"))
        signed = all(len(region.weights) == 1 for region in selected)
        bars = column(label("The largest weights", "heading"))
        bars.addWidget(WeightBars(selected, signed, cohort.simulated), 1)
        if signed:
            legend = "Red: more of it predicts a higher target. Blue: more predicts a lower one."
            bars.addWidget(label(legend, "muted"))
        if not drawn:
            bars.addWidget(label("No column names a brain region, so there is no map.", "muted"))
        layout = row(margin=10)
        layout.addLayout(bars, 2)
        layout.addWidget(titled_table(tables.weight_table(result), whole=False), 3)
        return panel(layout)

    @staticmethod
    def _convergence(result: Result) -> QWidget:
        chosen, figure = result.chosen, ConvergenceFigure()
        figure.setFixedHeight(240)
        figure.show_curves(
            [
                solve.curve
                for model in (*chosen.fold_models, chosen.refit)
                for solve in model.solves
            ],
            "Simulated data. " * result.cohort.simulated
            + "Blue: the last fit, on everyone. Grey: the other fits.",
        )
        return _page(
            figure, label(CONVERGENCE_HELP, "muted"), titled_table(tables.settings_table(result))
        )
