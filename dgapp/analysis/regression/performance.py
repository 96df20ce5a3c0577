"""Score the regression methods' predictions on the outer folds."""

from collections.abc import Sequence

import numpy as np

from dgapp.analysis.outer_folds import OuterFolds
from dgapp.analysis.regression.fitting import Fit
from dgapp.core.arrays import Floats
from dgapp.core.methods import Method
from dgapp.core.result import Link, Performance, RegressionOutcome


def summarise(
    outer: OuterFolds, fits: Sequence[dict[Method, Fit]]
) -> tuple[list[RegressionOutcome], Performance, Link]:
    """Each method's outcome, then how the mean does, and how the target itself would."""
    *by_fold, refits = fits
    target, blocks = outer.cohort.y, outer.cohort.blocks

    def columns(fold: dict[Method, Fit]) -> Floats:
        mean = np.full(len(target), next(iter(fold.values())).model.intercept)
        return np.column_stack(
            [target, mean, *(c for fit in fold.values() for c in _combined(fit))]
        )

    predictions = [columns(fold) for fold in by_fold]
    flawless, *links = outer.links([(fold, target) for fold in predictions])
    unscored = iter(enumerate(links, start=1))

    def score(name: str) -> Performance:
        column, link = next(unscored)
        return _performance(outer, name, link, [fold[:, column] for fold in predictions])

    mean_only, outcomes = score("Mean only"), []
    for method, refit in refits.items():
        several = len(refit.model.blend) > 1
        overall = score("A-All" if several else "")
        weighted = score("W-All") if several else None
        per_block = tuple(score(block.name) for block in blocks if several)
        models = tuple(fold[method].model for fold in by_fold)
        outcomes.append(
            RegressionOutcome(method, refit.model, models, overall, weighted, per_block)
        )
    return outcomes, mean_only, flawless


def _combined(fit: Fit) -> list[Floats]:
    """A-All, W-All and each block's prediction, or the only prediction there is."""
    if len(fit.model.blend) == 1:
        return [fit.predictions[:, 0]]
    return [fit.predictions.mean(axis=1), fit.predictions @ fit.model.blend, *fit.predictions.T]


def _performance(outer: OuterFolds, name: str, link: Link, by_fold: list[Floats]) -> Performance:
    y, rows = outer.cohort.y, []
    for fold, predicted in enumerate(by_fold):
        test, squares = outer.folds == fold, (predicted - y) ** 2
        # Against the training mean: the held-out mean is not known when predicting.
        error, baseline = squares[test].mean(), np.mean((y[~test].mean() - y[test]) ** 2)
        rows.append(
            (error**0.5, 1 - error / baseline if baseline else 0, squares[~test].mean() ** 0.5)
        )
    rmse, r2, train_rmse = np.transpose(rows)
    return Performance(
        **vars(link),
        name=name,
        held_out=outer.held_out(by_fold),
        rmse=rmse,
        r2=r2,
        train_rmse=train_rmse,
    )
