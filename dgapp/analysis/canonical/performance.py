"""Score the canonical variables on the outer folds: their link, and how they tell groups apart."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from dgapp.analysis.canonical.fitting import Fit
from dgapp.analysis.outer_folds import OuterFolds
from dgapp.analysis.separation import held_out_curve, without_covariates
from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIDES
from dgapp.core.methods import Method
from dgapp.core.result import CanonicalOutcome, Contrast, Link, Roc

MOST_FOR_SVM = 3_000  # its time grows with their square, and it has only a line to place


def summarise(
    outer: OuterFolds, fits: Sequence[dict[Method, Fit]]
) -> tuple[list[CanonicalOutcome], Link]:
    """Each method's outcome, and how a flawless link would do."""
    *by_fold, refits = fits
    outcomes = []
    for method, refit in refits.items():
        models = tuple(fold[method].model for fold in by_fold)
        scores = [model.scores for model in models]
        (link,) = outer.links(
            [_pair(fold[method].overall) for fold in by_fold],
            [_pair(fold[method].within_diagnosis) for fold in by_fold],
        )
        pairs = combinations(range(len(outer.cohort.groups)), 2)
        contrasts = tuple(_contrast(outer, scores, *pair) for pair in pairs)
        held_out = outer.held_out(scores)
        outcomes.append(CanonicalOutcome(method, refit.model, models, link, held_out, contrasts))
    # For a score without ties, what a test can reach depends on the folds' sizes alone.
    anything = np.random.default_rng(0).normal(size=len(outer.cohort))
    (flawless,) = outer.links([(anything[:, None], anything)] * len(by_fold))
    return outcomes, flawless


def _pair(scores: Floats) -> tuple[Floats, Floats]:
    return scores[:, :1], scores[:, 1]


def _contrast(outer: OuterFolds, by_fold: Sequence[Floats], first: int, second: int) -> Contrast:
    from sklearn.svm import SVC  # only here, as importing it would double the time to start

    cohort, rows, curves = outer.cohort, [], []
    later, either = cohort.diagnosis == second, np.isin(cohort.diagnosis, (first, second))
    for fold, scores in enumerate(by_fold):
        outer.monitor.check()
        held_out = outer.folds == fold
        train, test = either & ~held_out, either & held_out
        if cohort.set_aside:
            scores = without_covariates(cohort, scores, held_out, train, later, cohort.diagnosis)
        step = -(-int(train.sum()) // MOST_FOR_SVM)
        few = np.sort(np.hstack([np.flatnonzero(train & own)[::step] for own in (later, ~later)]))
        svm = SVC(kernel="linear", C=1).fit(scores[few], later[few])
        right = (scores @ svm.coef_[0] + svm.intercept_[0] >= 0) == later
        curves.append([held_out_curve(score, later, train, test) for score in scores.T])
        balanced = (right[test & later].mean() + right[test & ~later].mean()) / 2
        rows.append((right[test].mean(), balanced, right[train].mean()))
    groups = cohort.groups[first], cohort.groups[second]
    x, y = (
        Roc(f"{cohort.side_name(side)} score", groups, own)
        for side, own in zip(SIDES, zip(*curves, strict=True), strict=True)
    )
    return Contrast(groups, (x, y), *np.transpose(rows))
