"""Whether a set of genes holds more than its share of the findings."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln, ndtr, ndtri

from dgapp.core.arrays import Floats, Ints


def fisher_p(hits: Ints, sizes: Ints, findings: int, genes: int) -> Floats:
    """Return the chance that sets of these sizes have so many of the findings, or more."""

    def ways(total: Ints | int, chosen: Ints | int) -> Floats:
        return gammaln(total + 1.0) - gammaln(chosen + 1.0) - gammaln(total - chosen + 1.0)

    p = np.ones(len(hits))
    for k in np.flatnonzero(hits):
        counts = np.arange(hits[k], min(sizes[k], findings) + 1)
        logs = ways(findings, counts) + ways(genes - findings, sizes[k] - counts)
        p[k] = np.exp(logs - ways(genes, sizes[k])).sum()
    return np.minimum(p, 1)


def inflation(residuals: Floats, sets: Sequence[Sequence[int]]) -> Floats:
    """Return how many times more each set's mean varies, against the rest's, than if unrelated.

    `residuals` is genes by people, with rows of length one. What all genes share does not count,
    since it moves a set and the rest alike.
    """
    own = residuals - residuals.mean(axis=0)
    genes, each = len(own), np.sum(own**2) / max(1, len(own) - 1)
    expected = np.array([each * len(rows) * (1 - len(rows) / genes) for rows in sets])
    observed = np.array([np.sum(own[rows].sum(axis=0) ** 2) for rows in map(list, sets)])
    return np.maximum(1, observed / np.where(expected > 0, expected, np.inf))


def deflated_p(p: Floats, factors: Floats) -> Floats:
    """Return the p-values of statistics whose variances are so many times as large."""
    return np.maximum(p, ndtr(ndtri(p) / np.sqrt(factors)))
