"""The exact test of Hardy-Weinberg equilibrium (Wigginton, Cutler and Abecasis 2005)."""

from math import lgamma, log

import numpy as np


def hardy_weinberg_p(none: int, one: int, two: int) -> float:
    """Given the allele counts, the chance of a number of heterozygotes no likelier than `one`."""
    people, rare = none + one + two, one + 2 * min(none, two)

    def log_weight(mixed: int) -> float:
        pure = (rare - mixed) // 2
        return mixed * log(2) - sum(lgamma(n + 1) for n in (mixed, pure, people - mixed - pure))

    logs = np.array([log_weight(mixed) for mixed in range(rare % 2, rare + 1, 2)])
    weights = np.exp(logs - logs.max())
    # The margin keeps ties together despite rounding.
    return float(weights[logs <= log_weight(one) + 1e-7].sum() / weights.sum())
