"""Adjust for covariates, harmonise, impute and z-score, learning from training rows only."""

from dataclasses import replace

import numpy as np

from dgapp.analysis.association import ROUNDING, Nuisance, fit_observed, indicators, unit_columns
from dgapp.analysis.combat import fit_combat
from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Block, Cohort, Covariate
from dgapp.core.preprocessor import Preprocessor
from dgapp.core.study import Analysis


def fit_preprocessor(
    values: Floats, covariates: Floats, diagnosis: Ints, site: Covariate | None = None
) -> Preprocessor:
    """With a `site`, it harmonises."""
    terms = np.hstack([covariates, site.design]) if site else covariates
    effects = covariate_effects(values, terms, diagnosis)[: covariates.shape[1]]
    covariate_means, harmoniser = covariates.mean(axis=0), None
    # Adjusting comes first. An imputed value has no age effect, so subtracting one would plant it
    # in every block where that person has a gap.
    adjusted = values - (covariates - covariate_means) @ effects
    if site:
        sites = site.values.astype(np.intp)
        harmoniser = fit_combat(adjusted, values, sites, len(site.levels), diagnosis)
        adjusted = harmoniser.apply(adjusted, sites)
    medians = _medians(adjusted)
    filled = np.where(np.isnan(values), medians, adjusted)
    scales = filled.std(axis=0)
    scales[scales <= ROUNDING * np.abs(np.nan_to_num(values)).max(axis=0)] = np.inf
    return Preprocessor(covariate_means, effects, medians, filled.mean(axis=0), scales, harmoniser)


def covariate_effects(values: Floats, covariates: Floats, diagnosis: Ints) -> Floats:
    """With diagnosis in the model, so that subtracting them leaves the disease's effect."""
    groups = indicators(diagnosis)
    # A covariate that only differs between groups has nothing left here, and so gets no effect.
    within = Nuisance(groups).residuals(covariates)
    directions = unit_columns(within, covariates)
    lengths = np.where(directions.any(axis=0), np.linalg.norm(within, axis=0), np.inf)
    design = np.hstack([directions, unit_columns(groups, groups)])
    return fit_observed(design, values - _medians(values))[: len(lengths)] / lengths[:, None]


def _medians(values: Floats) -> Floats:
    """Column medians, ignoring NaN; zero for a column with no value."""
    ordered = np.sort(values, axis=0)  # NaN sorts last
    present = np.count_nonzero(~np.isnan(values), axis=0)
    middle = np.take_along_axis(ordered, np.stack([(present - 1) // 2, present // 2]), axis=0)
    return np.nan_to_num(middle.mean(axis=0))


class Split:
    """A cohort's blocks, preprocessed as the `train` rows dictate, for those and for `test`."""

    def __init__(self, cohort: Cohort, train: Ints, test: Ints) -> None:
        self.cohort, self.train, self.test = cohort, train, test
        self.diagnosis = cohort.diagnosis[train]
        self.preprocessors: list[Preprocessor] = []
        self.x_train: list[Floats] = []
        self.x_test: list[Floats] = []
        site = cohort.site if cohort.harmonised else None
        site, sites = site and replace(site, values=site.values[train]), cohort.sites
        for block in cohort.blocks:
            design = cohort.design(block)
            fitted = fit_preprocessor(block.values[train], design[train], self.diagnosis, site)
            self.preprocessors.append(fitted)
            self.x_train.append(fitted.apply(block.values[train], design[train], sites[train]))
            self.x_test.append(fitted.apply(block.values[test], design[test], sites[test]))

    def loadings(self, block: int, score: Floats) -> Floats:
        """Each feature's correlation with a score of the training rows. Zero if one is constant."""
        features, centred = self.x_train[block], score[:, None] - score.mean()
        return unit_columns(features, features).T @ unit_columns(centred, score[:, None])[:, 0]

    def in_cohort_order(self, train: Floats, test: Floats) -> Floats:
        return np.concatenate([train, test])[np.argsort(np.concatenate([self.train, self.test]))]


def as_analysed(cohort: Cohort, analysis: Analysis) -> Cohort:
    return adjusted_beforehand(cohort, analysis.canonical) if analysis.as_published else cohort


def adjusted_beforehand(cohort: Cohort, on_controls: bool) -> Cohort:
    """The papers' order: impute and adjust before any fold, with no diagnosis in the model.

    The DGMM paper learns the covariates' effects from everyone, the DSCCA paper from the controls.
    Held-out people then shape their own features, so this is for the "as published" protocol only.
    """
    rows = cohort.diagnosis == 0 if on_controls else np.ones(len(cohort), dtype=bool)

    def adjust(block: Block) -> Block:
        design = cohort.design(block)
        values = np.where(np.isnan(block.values), _medians(block.values), block.values)
        effects = covariate_effects(values[rows], design[rows], np.zeros(rows.sum(), dtype=np.intp))
        adjusted = values - (design - design.mean(axis=0)) @ effects
        return replace(block, values=adjusted, covariates=())

    return replace(cohort, blocks=tuple(map(adjust, cohort.blocks)), covariates=())
