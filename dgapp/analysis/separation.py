"""How well a score tells two groups of held-out people apart."""

from collections.abc import Iterator, Sequence

import numpy as np

from dgapp.analysis.association import fit_observed
from dgapp.analysis.outer_folds import OuterFolds
from dgapp.analysis.preprocessing import covariate_effects
from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.result import Roc


def without_covariates(
    cohort: Cohort, scores: Floats, held_out: Mask, train: Mask, later: Mask, groups: Ints
) -> Floats:
    """Take out of the held-out scores what the covariates say about this pair of groups.

    Adjustment leaves its estimation error, times age, in every feature, and guidance collects it.
    If age differs between the groups, that alone tells them apart. Only the one combination of
    covariates that predicts the groups matters, so a fold spends one degree of freedom on this.
    """
    design, trained = cohort.design(), cohort.design()[train]
    design = (design - trained.mean(axis=0)) / np.where(
        np.ptp(trained, axis=0), trained.std(axis=0), np.inf
    )
    telling = (design @ fit_observed(design[train], later[train, None].astype(float)))[held_out]
    adjusted = scores.copy()
    adjusted[held_out] -= telling @ covariate_effects(scores[held_out], telling, groups[held_out])
    return adjusted


def roc_curve(score: Floats, later: Mask) -> Floats:
    """(points, 2), from (0, 0) to (1, 1). Tied people share a step, which is then a slope."""
    level = np.unique(-score, return_inverse=True)[1]
    counts = [np.bincount(level[group], minlength=level.max() + 1) for group in (~later, later)]
    return np.vstack([[0, 0], np.transpose([np.cumsum(each) / each.sum() for each in counts])])


def held_out_curve(score: Floats, later: Mask, train: Mask, test: Mask) -> Floats:
    """Which group scores higher is learnt in training too, so chance stays at one half."""
    false, true = roc_curve(score[train], later[train]).T
    rising = np.trapezoid(true, false) >= 0.5 - 1e-12
    return roc_curve(score[test] * (1 if rising else -1), later[test])


def prediction_rocs(outer: OuterFolds, by_fold: Sequence[Floats]) -> Iterator[Roc]:
    """For carriers against the rest, and for each diagnosis against the first."""
    cohort = outer.cohort
    pairs = [
        ((cohort.groups[0], group), cohort.diagnosis, number)
        for number, group in enumerate(cohort.groups[1:], start=1)
    ]
    if len(values := np.unique(cohort.y)) <= 3:
        rest = " or ".join(f"{value:g}" for value in values[1:])
        names = f"{cohort.target_name} {values[0]:g}", rest
        pairs.insert(0, (names, (cohort.y > values[0]).astype(np.intp), 1))
    for names, groups, second in pairs:
        later, either, curves = groups == second, np.isin(groups, (0, second)), []
        for fold, score in enumerate(by_fold):
            held_out = outer.folds == fold
            train, test = either & ~held_out, either & held_out
            if all(0 < later[part].sum() < part.sum() for part in (train, test)):
                if cohort.set_aside:
                    column = without_covariates(
                        cohort, score[:, None], held_out, train, later, groups
                    )
                    score = column[:, 0]
                curves.append(held_out_curve(score, later, train, test))
        if len(curves) > 1:
            yield Roc("Prediction", names, tuple(curves))
