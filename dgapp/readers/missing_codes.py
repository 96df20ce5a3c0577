"""Numbers such as -4 and 999 that stand for "unknown". Each column is judged by its own values."""

import numpy as np

from dgapp.core.arrays import Floats, Mask

CODES = (
    *(-1, -4, -9, -99, -999, -9999, 99, 999, 9999),
    *(88, 95, 96, 97, 98, 777, 888, 995, 996, 997, 998, 8888),  # NACC's, and "not applicable"
)
_FEWEST_VALUES = 10


def is_code(values: Floats) -> Mask:
    """A code is far from all the other values, or is the only kind of negative value."""
    coded = np.isin(values, CODES)
    rest = values[~coded & ~np.isnan(values)]
    if not coded.any() or len(rest) < _FEWEST_VALUES or len(np.unique(rest)) < 2:
        return np.zeros_like(coded)
    low, high, spread = rest.min(), rest.max(), rest.std()
    far = (values < low - 4 * spread) | (values > max(high + 4 * spread, 1.5 * high))
    # Beside values near zero, -1 can be real: a change of one point, or a logarithm.
    negative = (values < 0) & (low >= 0) & (values < low - 2)
    return coded & (far | negative)


def may_be_code(values: Floats) -> bool:
    """Whether -1 is the only negative value, in a column where that does not settle the matter."""
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) > 3 and distinct[0] == -1 and distinct[1] >= 0
