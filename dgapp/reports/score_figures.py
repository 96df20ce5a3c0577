"""The figures of participants' scores, as the window and the report both draw them."""

from collections.abc import Sequence

import numpy as np

from dgapp.analysis import plotted_scores
from dgapp.core.result import CanonicalOutcome, CanonicalResult, RegressionResult, Result, Roc
from dgapp.figures import distribution
from dgapp.figures.distribution import DistributionFigure
from dgapp.figures.figure import Figure
from dgapp.figures.roc import RocFigure
from dgapp.figures.scatter import Panel, ScatterFigure
from dgapp.reports.headline import figure_title

HELD_OUT_HELP = "Each person is scored by the one fold's model that had not seen them."
TWO_SIDES_HELP = (
    "Each point is a person, and a score is the weighted sum of one side's measures. Points that "
    "rise to the right mean that the sides change together."
)
ROC_HELP = (
    "The further a curve bows above the dashed line, the better the score tells the two groups "
    "apart. AUC is the area under it, as mean ± SD over folds: 0.5 is chance."
)
_ADJUSTED = ", covariates set aside"


def has_continuous_target(result: RegressionResult) -> bool:
    return len(np.unique(result.cohort.y)) > 4


def _predicted(result: RegressionResult) -> str:
    return f"Predicted {result.cohort.target_name}{_ADJUSTED * result.partial}"


def predictions_by_group(result: RegressionResult) -> Figure:
    title = figure_title(result, f"Held-out {result.chosen.method.label} predictions", False)
    values = plotted_scores.predictions(result)
    return DistributionFigure(title, result.cohort, values, _predicted(result), distribution.LEGEND)


def predictions_against_target(result: RegressionResult) -> Figure:
    cohort = result.cohort
    points = np.column_stack([cohort.y, plotted_scores.predictions(result)])
    title = figure_title(result, "Held-out predictions against the target", False)
    panel = Panel("", points, np.ones(len(cohort), dtype=bool))
    return ScatterFigure(title, cohort, (cohort.target_name, _predicted(result)), [panel])


def two_sides(
    result: CanonicalResult, fold: int | None = None, beside: CanonicalOutcome | None = None
) -> Figure:
    """Without a fold, everyone as they were held out."""
    cohort, r = result.cohort, f"{'partial ' * result.partial}r"

    def panel(outcome: CanonicalOutcome) -> Panel:
        link = outcome.overall
        if fold is None:
            scores = plotted_scores.held_out_scores(result, outcome)
            held_out = np.ones(len(cohort), dtype=bool)
            numbers = f"mean held-out {r} = {link.r.mean():z.2f}"
        else:
            scores = plotted_scores.fold_scores(result, outcome, fold)
            held_out = result.folds == fold
            numbers = f"held-out {r} = {link.r[fold]:z.2f}, training {link.train_r[fold]:z.2f}"
        text = numbers if scores.any() else "nothing selected"
        return Panel(f"{outcome.method.label}: {text}", scores, held_out)

    who = "everyone, as held out" if fold is None else f"fold {fold + 1}"
    title = figure_title(result, f"The two sides' scores{_ADJUSTED * result.partial}: {who}", False)
    axes = f"{cohort.side_name('X')} score (Xu)", f"{cohort.side_name('Y')} score (Yv)"
    return ScatterFigure(title, cohort, axes, [panel(m) for m in (result.chosen, beside) if m])


def roc_sets(result: Result) -> dict[str, Sequence[Roc]]:
    """The curves that share a plot, by the groups that they tell apart."""
    sets: list[Sequence[Roc]] = (
        [contrast.rocs for contrast in result.chosen.contrasts]
        if isinstance(result, CanonicalResult)
        else [[roc] for roc in result.rocs]
    )
    return {" against ".join(rocs[0].groups): rocs for rocs in sets}


def roc_curves(result: Result, name: str) -> Figure:
    note = "What the covariates say about the groups is set aside." * result.partial
    title = figure_title(result, f"{name}, in held-out people", False)
    return RocFigure(title, roc_sets(result)[name], note)
