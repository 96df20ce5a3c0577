"""ComBat (Johnson, Li and Rabinovic 2007): each site's shift and spread, shrunk across features.

Diagnosis is in the model that estimates them, so a site's mix of patients is not taken for its
scanner. Applying them needs no diagnosis.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Block, Cohort
from dgapp.core.notice import counted
from dgapp.core.records import record
from dgapp.parts.citations import Citations
from dgapp.prepare.step import People, Step, TrainingRows
from dgapp.stats.least_squares import ROUNDING, fit_observed, indicators

FEWEST_AT_A_SITE = 3  # with fewer in training, a site is left as it is
_MAX_TURNS = 1000
_PRIOR_PEOPLE = 20  # the weight of the pooled spread, where no prior can be learnt


_REFERENCE = (
    "Johnson WE, Li C, Rabinovic A. Adjusting batch effects in microarray expression data using "
    "empirical Bayes methods. Biostatistics. 2007;8(1):118–127."
)


@record("harmonise")
class Harmonise(Step):
    centre: Floats
    shifts: Floats  # sites by features
    stretches: Floats

    @classmethod
    def is_needed(cls, cohort: Cohort, block: Block, for_new_people: bool) -> bool:
        return cohort.site is not None and cohort.harmonised

    @classmethod
    def fit(cls, values: Floats, training: TrainingRows) -> Self:
        raw, site_count = training.block.values[training.rows], training.cohort.site_count
        return cls(*_combat(values, raw, training.sites, site_count, training.diagnosis))

    def apply(self, values: Floats, people: People) -> Floats:
        """Remove the sites' effects. People at a site unseen in training are left as they are."""
        sites = people.sites
        moved = self.centre + (values - self.centre - self.shifts[sites]) / self.stretches[sites]
        return np.where(sites[:, None] < 0, values, moved)

    @classmethod
    def describe(cls, cohort: Cohort, cite: Citations) -> Iterator[str]:
        yield (
            f"The {counted(cohort.site_count, 'site')} were harmonised by ComBat "
            f"{cite(_REFERENCE)}, whose parameters were estimated with diagnosis in the model and "
            "applied without using diagnosis."
        )


def _combat(
    values: Floats, raw: Floats, sites: Ints, site_count: int, diagnosis: Ints
) -> tuple[Floats, Floats, Floats]:
    """Return the features' centres, and each site's shifts and stretches.

    `values` is people by features, with NaN for a gap. `raw` has them before adjustment.
    """
    members, groups = indicators(sites), indicators(diagnosis)
    design = np.hstack([members, groups - groups.mean(axis=0)])
    observed = ~np.isnan(values)
    counts = np.maximum(observed.sum(axis=0), 1)
    mean = np.nansum(values, axis=0) / counts
    coefficients = fit_observed(design, values - mean)
    disease = design[:, members.shape[1] :] @ coefficients[members.shape[1] :]
    centre = mean + np.nansum(values - mean - disease, axis=0) / counts
    spread = np.sqrt(np.nansum((values - mean - design @ coefficients) ** 2, axis=0) / counts)
    varies = spread > ROUNDING * np.abs(np.nan_to_num(values)).max(axis=0)
    z = (values - centre - disease) / np.where(varies, spread, np.nan)

    shifts, stretches = np.zeros((site_count, len(mean))), np.ones((site_count, len(mean)))
    for site in np.unique(sites):
        own = z[sites == site]
        enough = (~np.isnan(own)).sum(axis=0) >= FEWEST_AT_A_SITE
        if enough.any():
            gamma, delta = _shrunk(own[:, enough])
            shifts[site, enough], stretches[site, enough] = gamma * spread[enough], np.sqrt(delta)
    # The spread of a yes or no, or of a small count, follows its mean and not the scanner.
    stretches[:, (np.diff(np.sort(raw, axis=0), axis=0) > 0).sum(axis=0) < 3] = 1
    return centre, shifts, stretches


def _shrunk(z: Floats) -> tuple[Floats, Floats]:
    """Return one site's means and variances, under a normal and an inverse-gamma prior."""
    n = (~np.isnan(z)).sum(axis=0)
    means, variances = np.nanmean(z, axis=0), np.nanvar(z, axis=0, ddof=1)
    variances[variances < ROUNDING] = 1  # a site where all have one value shows no spread
    if z.shape[1] < 3 or variances.var() < ROUNDING:  # too few features to learn a prior from
        return means, ((n - 1) * variances + _PRIOR_PEOPLE) / (n - 1 + _PRIOR_PEOPLE)
    prior_mean, prior_variance = means.mean(), means.var(ddof=1)
    m, s2 = variances.mean(), variances.var(ddof=1)
    shape, scale = (2 * s2 + m**2) / s2, (m * s2 + m**3) / s2
    delta = variances
    for _ in range(_MAX_TURNS):
        gamma = (prior_variance * n * means + delta * prior_mean) / (prior_variance * n + delta)
        squares = np.nansum((z - gamma) ** 2, axis=0)
        before, delta = delta, (scale + squares / 2) / (n / 2 + shape - 1)
        if np.abs(delta / before - 1).max() < 1e-10:
            break
    return gamma, delta
