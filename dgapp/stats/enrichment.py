"""Whether a set of genes holds more than its share of the findings.

Fisher's test takes each gene to be found by itself. Proteins that correlate are lifted over the
threshold together, by one stroke of chance, so it is too quick to call their set enriched.
`enrichment_p` allows for that. Chance shifts the z-scores of a whole set by √ρ u, with u standard
normal and ρ the set's correlation. Each of its genes is then a finding as often as the panel's
genes would be after that shift. With ρ = 0 this is Fisher's test exactly.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from dgapp.core.arrays import Floats, Ints

_SHIFTS = np.linspace(-8, 8, 161)  # the values of u that the integral is taken over


def enrichment_p(hits: int, size: int, z: Floats, findings: int, correlation: float = 0) -> float:
    """Return the chance that a set has so many of the findings or more, given their number.

    `z` has every measured gene's z-score in rising order. The last so many are the findings.
    """
    genes = len(z)
    if hits == 0 or findings == genes:
        return 1
    counts = np.arange(max(0, findings - genes + size), min(size, findings) + 1)
    shares, weights = np.array([[findings / genes]]), np.zeros((1, 1))
    if correlation > 0:
        threshold = (z[-findings] + z[-findings - 1]) / 2
        below = z.searchsorted(threshold - correlation**0.5 * _SHIFTS[:, None])
        shares, weights = 1 - below / genes, -(_SHIFTS[:, None] ** 2) / 2
    inside = np.logaddexp.reduce(weights + _log_binomial(counts, size, shares), axis=0)
    chances = inside + _log_binomial(findings - counts, genes - size, findings / genes)
    chances = np.exp(chances - chances.max())
    return float(chances[counts >= hits].sum() / chances.sum())


def _log_binomial(counts: Ints, total: int, share: Floats | float) -> Floats:
    ways = gammaln(total + 1) - gammaln(counts + 1) - gammaln(total - counts + 1)
    return ways + xlogy(counts, share) + xlog1py(total - counts, -share)


def set_correlations(residuals: Floats, sets: Sequence[Sequence[int]]) -> Floats:
    """Return the mean correlation within each set, beyond what all genes share, and at least 0.

    `residuals` is genes by people, with rows of length one. What all genes share does not count,
    since it moves a set and the rest alike.
    """
    own, sizes = residuals - residuals.mean(axis=0), np.array([*map(len, sets)])
    each = np.sum(own**2) / max(1, len(own) - 1)
    share = 1 - sizes / len(own)  # of a set's own variation, that centring leaves
    observed = np.array([np.sum(own[rows].sum(axis=0) ** 2) for rows in map(list, sets)])
    excess = observed - each * sizes * share
    return np.clip(excess / np.where(share > 0, sizes * (sizes - 1) * share, np.inf), 0, 1)


def aligned_correlation(residuals: Floats) -> float:
    """Return a set's mean correlation once its genes' signs are turned to agree.

    Findings are two-sided, so proteins that move in opposite ways are found together too. Each half
    of the people gives the signs for the other, or noise would pass for agreement.
    """
    halves, total = [own @ own.T for own in (residuals[:, ::2], residuals[:, 1::2])], 0.0
    for first, second in (halves, halves[::-1]):
        signs = np.sign(np.linalg.eigh(first)[1][:, -1])
        total += signs @ second @ signs - np.trace(second)
    return total / (len(residuals) * (len(residuals) - 1))
