"""Adjust for covariates, harmonise, impute and z-score, learning from training rows only."""

from dataclasses import replace

import numpy as np

from dgapp.analysis.association import ROUNDING, fit_observed, indicators, unit_columns
from dgapp.analysis.combat import fit_combat
from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import Block, Cohort, Covariate
from dgapp.core.preprocessor import Preprocessor
from dgapp.core.study import Analysis


def fit_preprocessor(
    values: Floats,
    covariates: Floats,
    diagnosis: Ints,
    site: Covariate | None = None,
    gappy: Mask | None = None,
) -> tuple[Preprocessor, Floats]:
    """It, and what it makes of these rows. With a `site`, it harmonises.

    If it will only ever meet gaps in the `gappy` columns, the others are spared their medians.
    """
    gappy = np.ones(values.shape[1], dtype=bool) if gappy is None else gappy
    terms = np.hstack([covariates, site.design]) if site else covariates
    effects = covariate_effects(values, terms, diagnosis)[: covariates.shape[1]]
    covariate_means, harmoniser = _sums(covariates) / len(values), None
    # Adjusting comes first. An imputed value has no age effect, so subtracting one would plant it
    # in every block where that person has a gap.
    z = (covariate_means - covariates) @ effects
    z += values
    if site:
        sites = site.values.astype(np.intp)
        harmoniser = fit_combat(z, values, sites, len(site.levels), diagnosis)
        z = harmoniser.apply(z, sites)
    medians = np.full(len(gappy), np.nan)
    if gappy.any():
        medians[gappy] = _medians(z.compress(gappy, axis=1))
        np.copyto(z, medians, where=np.isnan(values))
    means = _sums(z) / len(z)
    z -= means
    scales = np.sqrt(np.einsum("ij,ij->j", z, z) / len(z))
    sizes = np.abs(means) + np.sqrt(_sums(covariates**2) / len(z)) @ np.abs(effects)
    scales[scales <= ROUNDING * sizes] = np.inf
    z *= 1 / scales
    return Preprocessor(covariate_means, effects, medians, means, scales, harmoniser), z


def covariate_effects(values: Floats, covariates: Floats, diagnosis: Ints) -> Floats:
    """With diagnosis in the model, so that subtracting them leaves the disease's effect."""
    if not covariates.size:
        return np.zeros((0, values.shape[1]))
    groups = indicators(diagnosis)
    groups /= np.sqrt(_sums(groups))
    # A covariate that only differs between groups has nothing left here, and so gets no effect.
    within = covariates - groups @ (groups.T @ covariates)
    directions = unit_columns(within, covariates)
    lengths = _sums(directions * within)
    effects = fit_observed(np.hstack([directions, groups]), values, centred=True)[: len(lengths)]
    return effects / np.where(lengths > 0, lengths, np.inf)[:, None]


def _sums(values: Floats) -> Floats:
    """Of the columns. With many rows, this is several times quicker than `sum`."""
    return np.ones(len(values)) @ values


def _medians(values: Floats) -> Floats:
    """Column medians, ignoring NaN; zero for a column with no value."""
    ordered = values.T.copy()
    ordered.sort()  # NaN sorts last
    present = np.count_nonzero(~np.isnan(ordered), axis=1)
    middle = np.take_along_axis(ordered, np.column_stack([(present - 1) // 2, present // 2]), 1)
    return np.nan_to_num(middle.mean(axis=1))


class Split:
    """A cohort's blocks, preprocessed as the `train` rows dictate, for those and for `test`.

    Only the preprocessors of a `lasting` split are fit for people outside the cohort.
    """

    def __init__(self, cohort: Cohort, train: Ints, test: Ints, lasting: bool = False) -> None:
        self.cohort, self.train, self.test = cohort, train, test
        self.diagnosis = cohort.diagnosis[train]
        self.preprocessors: list[Preprocessor] = []
        self.x_train: list[Floats] = []
        self.x_test: list[Floats] = []
        site = cohort.site if cohort.harmonised else None
        site, sites = site and replace(site, values=site.values[train]), cohort.sites
        for block in cohort.blocks:
            design = cohort.design(block)
            values, gappy = block.values.take(train, axis=0), None if lasting else block.gappy
            fitted, z = fit_preprocessor(values, design.take(train, 0), self.diagnosis, site, gappy)
            self.preprocessors.append(fitted)
            self.x_train.append(z)
            self.x_test.append(fitted.apply(block.values[test], design[test], sites[test]))

    def loadings(self, block: int, score: Floats) -> Floats:
        """Each feature's correlation with a score of the training rows. Zero if one is constant."""
        direction = unit_columns(score[:, None] - score.mean(), score[:, None])[:, 0]
        return direction @ self.x_train[block] / np.sqrt(len(score))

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
