"""Each participant's score: predictions, canonical variables and their ROC curves."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from dgapp.analysis import plotted_scores
from dgapp.core.result import CanonicalOutcome, CanonicalResult, RegressionResult, Roc
from dgapp.figures import distribution
from dgapp.figures.distribution import DistributionFigure
from dgapp.figures.figure import Figure
from dgapp.figures.roc import RocFigure
from dgapp.figures.scatter import Panel, ScatterFigure
from dgapp.ui.controls import Choice
from dgapp.ui.results.focus import Focus
from dgapp.ui.results.gallery import Gallery, Plate

_HELD_OUT = "Each person is scored by the one fold's model that had not seen them."
_ADJUSTED = ", covariates set aside"
_EVERYONE = -1


def _roc_plates(
    focus: Focus, pairs: Sequence[Sequence[Roc]], redraw: Callable[[], None]
) -> list[Plate]:
    options: Mapping[str, Sequence[Roc]] = {
        " against ".join(rocs[0].groups): rocs for rocs in pairs
    }
    if not options:
        return []
    choice = Choice("Groups to tell apart", lambda _: redraw(), 22)
    choice.offer(options, pairs[0])
    note = "What the covariates say about the groups is set aside." * focus.result.partial

    def figure() -> Figure:
        title = focus.title(f"{choice.currentText()}, in held-out people", weights=False)
        return RocFigure(title, choice.value, note)

    help_ = (
        "The further a curve bows above the dashed line, the better the score tells the two "
        "groups apart. AUC is the area under it, as mean ± SD over folds: 0.5 is chance."
    )
    return [Plate("ROC curves", figure, help_, [choice])]


def prediction_tab(focus: Focus, result: RegressionResult) -> Gallery:
    cohort, predicted = result.cohort, plotted_scores.predictions(result)
    axis = f"Predicted {cohort.target_name}" + _ADJUSTED * result.partial

    def by_group() -> Figure:
        title = focus.title(f"Held-out {result.chosen.method.label} predictions", weights=False)
        return DistributionFigure(title, cohort, predicted, axis, distribution.LEGEND)

    def against_target() -> Figure:
        panel = Panel("", np.column_stack([cohort.y, predicted]), np.ones(len(cohort), dtype=bool))
        title = focus.title("Held-out predictions against the target", weights=False)
        return ScatterFigure(title, cohort, (cohort.target_name, axis), [panel])

    name = "By genotype" if cohort.genotyping else "By target"
    plates = [Plate(f"{name} and diagnosis", by_group, _HELD_OUT)]
    if len(np.unique(cohort.y)) > 4:
        plates.insert(0, Plate("Against the target", against_target, _HELD_OUT))
    rocs = _roc_plates(focus, [[roc] for roc in result.rocs], lambda: gallery.redraw())
    gallery = Gallery(focus, plates + rocs)
    return gallery


def scores_tab(focus: Focus, result: CanonicalResult) -> Gallery:
    cohort, chosen = result.cohort, result.chosen
    fold = Choice("People to show", lambda _: gallery.redraw(), 16)
    folds = {model.curve.label: k for k, model in enumerate(chosen.fold_models)}
    fold.offer({"Everyone, as held out": _EVERYONE, **folds}, _EVERYONE)
    beside = Choice("Method to show beside it", lambda _: gallery.redraw(), 10)
    others = {f"Beside {m.method.label}": m for m in result.methods if m is not chosen}
    beside.offer({f"{chosen.method.label} alone": None, **others}, None)

    def panel(outcome: CanonicalOutcome) -> Panel:
        link, k, r = outcome.overall, fold.value, f"{'partial ' * result.partial}r"
        if k == _EVERYONE:
            scores = plotted_scores.held_out_scores(result, outcome)
            held_out = np.ones(len(cohort), dtype=bool)
            numbers = f"mean held-out {r} = {link.r.mean():z.2f}"
        else:
            scores, held_out = plotted_scores.fold_scores(result, outcome, k), result.folds == k
            numbers = f"held-out {r} = {link.r[k]:z.2f}, training {link.train_r[k]:z.2f}"
        text = numbers if scores.any() else "nothing selected"
        return Panel(f"{outcome.method.label}: {text}", scores, held_out)

    def figure() -> Figure:
        axes = f"{cohort.side_name('X')} score (Xu)", f"{cohort.side_name('Y')} score (Yv)"
        panels = [panel(outcome) for outcome in (chosen, beside.value) if outcome]
        who = fold.currentText().lower()
        title = focus.title(
            f"The two sides' scores{_ADJUSTED * result.partial}: {who}", weights=False
        )
        return ScatterFigure(title, cohort, axes, panels)

    help_ = (
        "Each point is a person, and a score is the weighted sum of one side's measures. A rising "
        "line means that the sides change together. Solid points were new to the model."
    )
    plates = [Plate("Scores", figure, help_, [fold, *[beside] * bool(others)])]
    pairs = [contrast.rocs for contrast in chosen.contrasts]
    gallery = Gallery(focus, plates + _roc_plates(focus, pairs, lambda: gallery.redraw()))
    return gallery
