"""One result: the headline, then its figures and tables in tabs."""

import re

from PySide6.QtWidgets import QTabWidget, QWidget

from dgapp.core.cohort import SIDES
from dgapp.core.notice import counted
from dgapp.core.result import CanonicalResult, RegressionResult, Result
from dgapp.figures.bars import MOST, WeightBars
from dgapp.figures.convergence import ConvergenceFigure
from dgapp.figures.weight_maps import weight_maps
from dgapp.reports import canonical_tables, regression_tables
from dgapp.reports.headline import found_a_link, headline
from dgapp.reports.text_table import TextTable
from dgapp.ui.brain_tab import BrainTab
from dgapp.ui.canonical_tabs import MarkersTab, ScoresTab
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import column, label, notice_labels, panel, row, scrolling


def convergence_help(canonical: bool) -> str:
    objective = (
        "The solver improves one side, then the other, so the objective rises until it levels off."
        if canonical
        else "The objective is what the solver minimises: it may jump at first, then levels off."
    )
    return (
        f"{objective} The optimality violation says how far the weights are from the best ones, "
        "and should fall to the dashed line."
    )


def _page(*parts: QWidget) -> QWidget:
    layout = column(*parts, None, margin=10)
    layout.setSpacing(12)
    return scrolling(panel(layout))


def _tables(*tables: TextTable) -> QWidget:
    return _page(*(titled_table(table) for table in tables if table.rows))


class ResultView(QWidget):
    def __init__(self, result: Result) -> None:
        super().__init__()
        self.headline = label(re.sub(r" ([=<]) ", "\u00a0\\1\u00a0", headline(result)), "lead")
        self.tabs = QTabWidget()
        self.brain = None
        if maps := weight_maps(result):
            caution = "Simulated data. " * result.cohort.simulated
            caution += "" if found_a_link(result) else "No link confirmed: weights may be noise. "
            effect = "its side's score" if isinstance(result, CanonicalResult) else "the prediction"
            self.brain = BrainTab(maps, caution, effect)
            self.tabs.addTab(self.brain, "Brain")
        if isinstance(result, CanonicalResult):
            self._add_canonical_tabs(result)
        else:
            self._add_regression_tabs(result)
        notes = notice_labels(result.notices) or [label("There is nothing to note.", "muted")]
        self.tabs.addTab(_page(*notes), f"Notes ({len(result.notices)})")
        self.tabs.setCurrentIndex(0)

        cautions = []
        if not found_a_link(result) and any(w.any() for w in result.chosen.refit.weights):
            cautions.append("With no link confirmed, what was selected may be just noise.")
        if warnings := sum(notice.severity == "warning" for notice in result.notices):
            cautions.append(f"This result has {counted(warnings, 'warning')}: see the Notes tab.")
        banners = [label(" ".join(cautions), "warning")] if cautions else []
        self.setLayout(column(self.headline, *banners, self.tabs, grow=self.tabs))

    def _add_regression_tabs(self, result: RegressionResult) -> None:
        tables = regression_tables
        performance = (
            tables.comparison_table,
            tables.block_performance_table,
            tables.explained_table,
        )
        self.tabs.addTab(_regression_weights(result, drawn=self.brain is not None), "Weights")
        self.tabs.addTab(_tables(*(make(result) for make in performance)), "Performance")
        self.tabs.addTab(_convergence(result, tables.settings_table(result)), "Convergence")

    def _add_canonical_tabs(self, result: CanonicalResult) -> None:
        tables = canonical_tables
        performance = (
            tables.comparison_table,
            tables.correlation_table,
            tables.separation_table,
            tables.accuracy_table,
        )
        self.tabs.insertTab(0, ScoresTab(result), "Scores")
        for side in SIDES:
            title = f"Weights: {result.cohort.side_name(side)}"
            self.tabs.addTab(MarkersTab(result, side), title.replace("&", "&&"))
        self.tabs.addTab(_tables(*(make(result) for make in performance)), "Performance")
        self.tabs.addTab(_convergence(result, tables.settings_table(result)), "Convergence")


def _regression_weights(result: RegressionResult, drawn: bool) -> QWidget:
    if not result.selected:
        return _page(label("The model selected nothing, so there are no weights.", "muted"))
    top, signed = result.selected[:MOST], all(len(row.weights) == 1 for row in result.selected)
    figure = WeightBars("Weight" if signed else "Combined weight", result.cohort.simulated)
    values = [sum(region.weights.values()) if signed else region.size for region in top]
    figure.show_weights([region.feature.label for region in top], values, signed)
    legend = "Red: more of it predicts a higher target. Blue: a lower one. " * signed
    legend += "No column names a brain region, so there is no map." * (not drawn)
    layout = row(margin=10)
    heading = label("The largest weights", "heading")
    layout.addLayout(column(heading, figure, label(legend, "muted"), grow=figure), 2)
    layout.addWidget(titled_table(regression_tables.weight_table(result), whole=False), 3)
    return panel(layout)


def _convergence(result: Result, settings: TextTable) -> QWidget:
    chosen, figure = result.chosen, ConvergenceFigure()
    figure.setFixedHeight(240)
    figure.show_curves(
        [*(curve for model in chosen.fold_models for curve in model.curves), *chosen.refit.curves],
        "Simulated data. " * result.cohort.simulated
        + "Blue: the last fit, on everyone. Grey: the other fits.",
    )
    explanation = label(convergence_help(result.analysis.canonical), "muted")
    return _page(figure, explanation, titled_table(settings))
