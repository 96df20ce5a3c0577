"""The tests of a paper's Table 1: does one column differ between groups?

Importing scipy.stats, which has them too, would take longer than the whole table.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, fdtrc

from dgapp.core.arrays import Floats, Ints

PERMUTATIONS, FEWEST_EXPECTED = 9_999, 5


def welch_p(groups: Sequence[Floats]) -> float:
    """Return the p-value of Welch's ANOVA, which for two groups is that of his t-test."""
    k, sizes = len(groups), np.array([*map(len, groups)])
    means, weights = np.array([(g.mean(), len(g) / g.var(ddof=1)) for g in groups]).T
    between = weights @ (means - np.average(means, weights=weights)) ** 2 / (k - 1)
    unsure = np.sum((1 - weights / weights.sum()) ** 2 / (sizes - 1)) / (k**2 - 1)
    return float(fdtrc(k - 1, 1 / (3 * unsure), between / (1 + 2 * (k - 2) * unsure)))


def kruskal_p(groups: Sequence[Floats]) -> float:
    """Return the p-value of the Kruskal-Wallis test, which allows for ties."""
    ordered = np.sort(np.concatenate(groups))
    ranks = [ordered.searchsorted(g) + ordered.searchsorted(g, "right") for g in groups]
    every = np.concatenate(ranks)
    between = sum(len(own) * (own.mean() - every.mean()) ** 2 for own in ranks)
    return float(chdtrc(len(groups) - 1, between / every.var(ddof=1)))


def expected_counts(counts: Ints) -> Floats:
    return np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def is_sparse(counts: Ints) -> bool:
    return bool(expected_counts(counts).min() < FEWEST_EXPECTED)


def chi_square_p(counts: Ints) -> float:
    """Return the p-value of Pearson's χ², from permutations if the table `is_sparse`."""
    expected = expected_counts(counts)
    observed = np.sum((counts - expected) ** 2 / expected)
    if not is_sparse(counts):
        return float(chdtrc((len(counts) - 1) * (counts.shape[1] - 1), observed))
    # Each row takes its members from what the earlier ones left, one column after another.
    rng, left = np.random.default_rng(0), np.tile(counts.sum(axis=0), (PERMUTATIONS, 1))
    permuted = np.zeros(PERMUTATIONS)
    for i, size in enumerate(counts.sum(axis=1)):
        wanted = np.full(PERMUTATIONS, size)
        for j in range(counts.shape[1]):
            drawn = rng.hypergeometric(left[:, j], left[:, j + 1 :].sum(axis=1), wanted)
            left[:, j], wanted = left[:, j] - drawn, wanted - drawn
            permuted += (drawn - expected[i, j]) ** 2 / expected[i, j]
    return (1 + int(np.sum(permuted >= observed - 1e-9))) / (1 + PERMUTATIONS)
