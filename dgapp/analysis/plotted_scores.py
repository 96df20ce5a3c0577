"""Scores as they are plotted: as the reported r sees them, so that a picture claims no more."""

import numpy as np

from dgapp.analysis.association import Nuisance
from dgapp.core.arrays import Floats, Ints
from dgapp.core.result import CanonicalOutcome, CanonicalResult, RegressionResult, Result


def _given_covariates(result: Result, scores: Floats, parts: Ints) -> Floats:
    """Within each part, since each has its own model, and so its own leftover covariate effects."""
    if not result.partial:
        return scores
    design, adjusted = result.cohort.design(), np.empty_like(scores)
    for part in np.unique(parts):
        rows = parts == part
        adjusted[rows] = Nuisance(design[rows]).residuals(scores[rows]) + scores[rows].mean(axis=0)
    return adjusted


def predictions(result: RegressionResult) -> Floats:
    return _given_covariates(result, result.chosen.overall.held_out, result.folds)


def held_out_scores(result: CanonicalResult, outcome: CanonicalOutcome) -> Floats:
    signs = np.array([model.sign_towards(result.chosen.refit) for model in outcome.fold_models])
    return _given_covariates(result, outcome.held_out * signs[result.folds, None], result.folds)


def fold_scores(result: CanonicalResult, outcome: CanonicalOutcome, fold: int) -> Floats:
    """Everyone's, from one fold's model."""
    model = outcome.fold_models[fold]
    scores = model.scores * model.sign_towards(result.chosen.refit)
    return _given_covariates(result, scores, (result.folds == fold).astype(np.intp))
