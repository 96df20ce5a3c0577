"""ComBat (Johnson, Li and Rabinovic 2007): each site's shift and spread, shrunk across features.

Diagnosis is in the model that estimates them, so a site's mix of patients is not taken for its
scanner. Applying them needs no diagnosis.
"""

import numpy as np

from dgapp.analysis.association import ROUNDING, fit_observed, indicators
from dgapp.core.arrays import Floats, Ints
from dgapp.core.preprocessor import Harmoniser

FEWEST_AT_A_SITE = 3  # with fewer in training, a site is left as it is
_MAX_TURNS = 1000
_PRIOR_PEOPLE = 20  # the weight of the pooled spread, where no prior can be learnt


def fit_combat(
    values: Floats, raw: Floats, sites: Ints, site_count: int, diagnosis: Ints
) -> Harmoniser:
    """`values` is people by features, with NaN for a gap. `raw` has them before adjustment."""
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
    return Harmoniser(centre, shifts, stretches)


def _shrunk(z: Floats) -> tuple[Floats, Floats]:
    """One site's means and variances, under a normal and an inverse-gamma prior."""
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
        before, delta = (
            delta,
            (scale + np.nansum((z - gamma) ** 2, axis=0) / 2) / (n / 2 + shape - 1),
        )
        if np.abs(delta / before - 1).max() < 1e-10:
            break
    return gamma, delta
