"""Each participant's score: predictions, canonical variables and their ROC curves."""

from collections.abc import Callable
from functools import partial

from dgapp.core.result import CanonicalResult, RegressionResult, Result
from dgapp.reports import score_figures
from dgapp.ui.controls import Choice
from dgapp.ui.results.focus import Focus
from dgapp.ui.results.gallery import Gallery, Plate


def _roc_plates(result: Result, redraw: Callable[[], None]) -> list[Plate]:
    if not (names := list(score_figures.roc_sets(result))):
        return []
    choice = Choice("Groups to tell apart", lambda _: redraw(), 22)
    choice.offer(names, names[0])
    return [
        Plate(
            "ROC curves",
            lambda: score_figures.roc_curves(result, choice.value),
            score_figures.ROC_HELP,
            [choice],
        )
    ]


def prediction_tab(focus: Focus, result: RegressionResult) -> Gallery:
    name = "By genotype" if result.cohort.genotyping else "By target"
    makers = {f"{name} and diagnosis": score_figures.predictions_by_group}
    if score_figures.has_continuous_target(result):
        makers = {"Against the target": score_figures.predictions_against_target} | makers
    plates = [
        Plate(name, partial(make, result), score_figures.HELD_OUT_HELP)
        for name, make in makers.items()
    ]
    gallery = Gallery(focus, plates + _roc_plates(result, lambda: gallery.redraw()))
    return gallery


def scores_tab(focus: Focus, result: CanonicalResult) -> Gallery:
    chosen = result.chosen
    fold = Choice("People to show", lambda _: gallery.redraw(), 19)
    folds = {model.curve.label: k for k, model in enumerate(chosen.fold_models)}
    fold.offer({"Everyone, as held out": None, **folds}, None)
    beside = Choice("Method to show beside it", lambda _: gallery.redraw(), 10)
    others = {f"Beside {m.method.label}": m for m in result.methods if m is not chosen}
    beside.offer({f"{chosen.method.label} alone": None, **others}, None)
    plate = Plate(
        "Scores",
        lambda: score_figures.two_sides(result, fold.value, beside.value),
        score_figures.TWO_SIDES_HELP,
        [fold, *[beside] * bool(others)],
    )
    gallery = Gallery(focus, [plate, *_roc_plates(result, lambda: gallery.redraw())])
    return gallery
