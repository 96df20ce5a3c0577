"""How well the models did, and how they were tuned and solved."""

from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from dgapp.core.arrays import Floats
from dgapp.core.notice import listing
from dgapp.core.result import CanonicalResult, Result, Tuning
from dgapp.figures.comparison import ComparisonFigure
from dgapp.figures.convergence import ConvergenceFigure
from dgapp.figures.figure import EmptyFigure, Figure
from dgapp.figures.tuning import TuningFigure
from dgapp.reports import canonical_tables, regression_tables
from dgapp.reports.text_table import TextTable
from dgapp.ui.controls import Choice
from dgapp.ui.results.focus import Focus
from dgapp.ui.results.gallery import Gallery, Plate
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import Later, stacked


class _Metric(NamedTuple):
    by_method: dict[str, Floats]
    chance: float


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


def _tables(*tables: TextTable) -> QWidget:
    return Later(lambda: stacked(*(titled_table(table) for table in tables if table.rows)))


def _metrics(result: Result) -> dict[str, _Metric]:
    links, r = (
        {m.method.label: m.overall for m in result.methods},
        f"{'partial ' * result.partial}r",
    )
    metrics = {
        f"Held-out {r}": _Metric({name: link.r for name, link in links.items()}, 0),
        "r within diagnosis": _Metric(
            {name: link.r_within_diagnosis for name, link in links.items()}, 0
        ),
    }
    if isinstance(result, CanonicalResult):
        for name, key in (
            ("Balanced accuracy", "balanced_accuracy"),
            ("AUC of X", "auc_x"),
            ("AUC of Y", "auc_y"),
        ):
            values = {m.method.label: m.over_pairs(key) for m in result.methods}
            if known := {method: own for method, own in values.items() if own is not None}:
                metrics[name] = _Metric(known, 0.5)
    else:
        errors = {m.method.label: m.overall.rmse for m in result.methods}
        metrics["RMSE (lower is better)"] = _Metric(errors, result.mean_only.rmse.mean())
    return metrics


def performance_tab(focus: Focus) -> Gallery:
    result, metrics = focus.result, _metrics(focus.result)
    metric = Choice("Measure of performance", lambda _: gallery.redraw(), 16)
    metric.offer(list(metrics), next(iter(metrics)))

    def figure() -> Figure:
        values, chance = metrics[metric.value]
        title = focus.title("Each method in each outer fold, in held-out people", weights=False)
        return ComparisonFigure(title, values, metric.value, result.chosen.method.label, chance)

    if isinstance(result, CanonicalResult):
        own = canonical_tables
        makers = (
            own.comparison_table,
            own.correlation_table,
            own.separation_table,
            own.accuracy_table,
        )
        tables = [make(result) for make in makers]
    else:
        other = regression_tables
        tables = [
            make(result)
            for make in (
                other.comparison_table,
                other.block_performance_table,
                other.explained_table,
            )
        ]
    help_ = (
        "Every method has the same folds, so one is better only if it wins along most thin lines."
        if len(result.methods) > 1
        else "To see other methods here, tick “Compare with baselines” under Model."
    )
    plates = [Plate("Tables", _tables(*tables)), Plate("Fold by fold", figure, help_, [metric])]
    gallery = Gallery(focus, plates)
    return gallery


def _tunings(result: Result) -> dict[str, Tuning | None]:
    if isinstance(result, CanonicalResult):
        return {m.curve.label: m.tuning for m in (result.chosen.refit, *result.chosen.fold_models)}
    return {
        solve.curve.label + f", {listing(solve.blocks)}" * model.rescaled: solve.tuning
        for model in (result.chosen.refit, *result.chosen.fold_models)
        for solve in model.solves
    }


def tuning_tab(focus: Focus) -> Gallery:
    result, tunings = focus.result, _tunings(focus.result)
    chosen, analysis = result.chosen, result.analysis
    model = Choice("Model whose tuning to show", lambda _: gallery.redraw(), 14)
    model.offer(list(tunings), next(iter(tunings)))
    guided = chosen.method.guided and not analysis.as_published

    def surface() -> Figure:
        title = focus.title(f"Tuning {chosen.method.label}: {model.value}", weights=False)
        if tuning := tunings[model.value]:
            return TuningFigure(
                title, tuning, "Mean inner-fold r" + " × diagnosis separation" * guided
            )
        return EmptyFigure(title, "Every setting was fixed by hand, so nothing was tuned.")

    def convergence() -> Figure:
        curves = [curve for each in (*chosen.fold_models, chosen.refit) for curve in each.curves]
        title = focus.title(f"Convergence of {chosen.method.label}", weights=False)
        return ConvergenceFigure(
            title, curves, "Blue: the last fit, on everyone. Grey: the others."
        )

    rule = (
        "The choice is the brightest cell."
        if analysis.as_published
        else "The choice is in the row of the brightest cell: the sparsest model within "
        "one standard error of it."
    ) + " Models over your limit on regions are ruled out." * bool(analysis.max_regions)
    settings = (
        canonical_tables.settings_table(result)
        if isinstance(result, CanonicalResult)
        else regression_tables.settings_table(result)
    )
    plates = [
        Plate(
            "Tuning",
            surface,
            f"Each cell is a setting, scored on inner folds of the training people. {rule}",
            [model],
        ),
        Plate("Convergence", convergence, convergence_help(analysis.canonical)),
        Plate("Chosen settings", _tables(settings)),
    ]
    gallery = Gallery(focus, plates)
    return gallery
