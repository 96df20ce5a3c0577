"""The figures of performance, tuning and convergence, for the window and the report."""

from typing import NamedTuple

from dgapp.core.arrays import Floats
from dgapp.core.notice import listing
from dgapp.core.result import CanonicalResult, Result, Tuning
from dgapp.core.study import Analysis
from dgapp.figures.comparison import ComparisonFigure
from dgapp.figures.convergence import ConvergenceFigure
from dgapp.figures.figure import EmptyFigure, Figure
from dgapp.figures.tuning import TuningFigure
from dgapp.reports.headline import figure_title


class Metric(NamedTuple):
    by_method: dict[str, Floats]
    chance: float


def metrics_of(result: Result) -> dict[str, Metric]:
    links, r = (
        {m.method.label: m.overall for m in result.methods},
        f"{'partial ' * result.partial}r",
    )
    metrics = {
        f"Held-out {r}": Metric({name: link.r for name, link in links.items()}, 0),
        "r within diagnosis": Metric(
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
                metrics[name] = Metric(known, 0.5)
    else:
        errors = {m.method.label: m.overall.rmse for m in result.methods}
        metrics["RMSE (lower is better)"] = Metric(errors, result.mean_only.rmse.mean())
    return metrics


def fold_by_fold(result: Result, metric: str) -> Figure:
    values, chance = metrics_of(result)[metric]
    title = figure_title(result, "Each method in each outer fold, in held-out people", False)
    return ComparisonFigure(title, values, metric, result.chosen.method.label, chance)


def tunings_of(result: Result) -> dict[str, Tuning | None]:
    if isinstance(result, CanonicalResult):
        return {m.curve.label: m.tuning for m in (result.chosen.refit, *result.chosen.fold_models)}
    return {
        solve.curve.label + f", {listing(solve.blocks)}" * model.rescaled: solve.tuning
        for model in (result.chosen.refit, *result.chosen.fold_models)
        for solve in model.solves
    }


def tuning_surface(result: Result, model: str) -> Figure:
    method = result.chosen.method
    title = figure_title(result, f"Tuning {method.label}: {model}", False)
    if tuning := tunings_of(result)[model]:
        guided = method.guided and not result.analysis.as_published
        return TuningFigure(title, tuning, "Mean inner-fold r" + " × diagnosis separation" * guided)
    return EmptyFigure(title, "Every setting was fixed by hand, so nothing was tuned.")


def tuning_help(analysis: Analysis) -> str:
    rule = (
        "The choice is the brightest cell."
        if analysis.as_published
        else "The choice is in the row of the brightest cell: the sparsest model within "
        "one standard error of it."
    )
    if analysis.max_regions:
        rule = "The choice is among the cells that keep within the limit on regions."
    return f"Each cell is a setting, scored on inner folds of the training people. {rule}"


def convergence(result: Result) -> Figure:
    chosen = result.chosen
    curves = [curve for each in (*chosen.fold_models, chosen.refit) for curve in each.curves]
    title = figure_title(result, f"Convergence of {chosen.method.label}", False)
    return ConvergenceFigure(title, curves, "Blue: the last fit, on everyone. Grey: the others.")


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
