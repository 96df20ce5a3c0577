"""Score the canonical variables on the outer folds: their link, and how they tell groups apart."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from dgapp.analysis.association import fit_observed
from dgapp.analysis.canonical.fitting import Fit
from dgapp.analysis.evidence import OuterFolds
from dgapp.analysis.preprocessing import covariate_effects
from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.methods import Method
from dgapp.core.result import CanonicalOutcome, Contrast, Link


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


def _without_covariates(
    cohort: Cohort, scores: Floats, held_out: Mask, train: Mask, later: Mask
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
    adjusted[held_out] -= telling @ covariate_effects(
        scores[held_out], telling, cohort.diagnosis[held_out]
    )
    return adjusted


def _contrast(outer: OuterFolds, by_fold: Sequence[Floats], first: int, second: int) -> Contrast:
    from sklearn.svm import SVC  # only here, as importing it would double the time to start

    diagnosis, rows = outer.cohort.diagnosis, []
    later, either = diagnosis == second, np.isin(diagnosis, (first, second))
    for fold, scores in enumerate(by_fold):
        outer.monitor.check()
        train, test = either & (outer.folds != fold), either & (outer.folds == fold)
        if outer.cohort.covariates:
            scores = _without_covariates(outer.cohort, scores, outer.folds == fold, train, later)
        right = SVC(kernel="linear", C=1).fit(scores[train], later[train]).predict(scores) == later
        # Which group scores higher is learnt in training too, so chance stays at one half.
        aucs = [
            _auc(score[test] * (1 if _auc(score[train], later[train]) >= 0.5 else -1), later[test])
            for score in scores.T
        ]
        balanced = (right[test & later].mean() + right[test & ~later].mean()) / 2
        rows.append((*aucs, right[test].mean(), balanced, right[train].mean()))
    groups = outer.cohort.groups
    return Contrast((groups[first], groups[second]), *np.transpose(rows))


def _auc(score: Floats, later: Mask) -> float:
    """The chance that someone in the later group scores higher, with ties counting half."""
    earlier = np.sort(score[~later])
    below = np.searchsorted(earlier, score[later]) + np.searchsorted(earlier, score[later], "right")
    return float(below.mean() / (2 * len(earlier)))
