"""Find columns that are not the measurements that they seem to be."""

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.readers.target import FEW_VALUES, is_named_apoe

_MISSING_CODES = (-1, -4, -9, -99, -999, -9999, 99, 999, 9999)


def recodes_target(name: str, values: Floats, target: Floats, apoe: bool) -> bool:
    """Whether a column is the target over again, and so would predict it for no good reason."""
    known = ~np.isnan(values)
    values, target = values[known], target[known]
    levels = len(np.unique(values))
    if levels < 2 or len(np.unique(target)) < 2:
        return False
    r = abs(np.corrcoef(values, target)[0, 1])
    # A protein called APOE is a real measure; an allele column or an imputed dosage is not.
    if apoe and is_named_apoe(name) and (levels <= FEW_VALUES or r > 0.9):
        return True
    return recodes_groups(values, target) or r > 0.999 or _is_cut_of(values, target)


def recodes_groups(values: Floats, groups: Floats) -> bool:
    """Whether either of two columns with few values follows from the other."""
    known = ~np.isnan(values)
    values, groups = values[known], groups[known]
    counts = len(np.unique(values)), len(np.unique(groups))
    if min(counts) < 2 or max(counts) > min(3 * FEW_VALUES, len(values) // 4):
        return False
    return len(np.unique(np.column_stack([values, groups]), axis=0)) == max(counts)


def _is_cut_of(values: Floats, target: Floats) -> bool:
    """Whether a column only rises, or only falls, with the target: a logarithm or a cut-off."""
    if len(np.unique(target)) <= FEW_VALUES or np.sum(values != np.median(values)) < 5:
        return False
    steps = np.diff(values[np.argsort(target)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def suspected_missing_codes(values: Floats) -> list[int]:
    """Values such as -4 or 999 that lie well apart from all the rest."""
    coded = np.isin(values, _MISSING_CODES)
    rest = values[~coded & ~np.isnan(values)]
    if not coded.any() or len(rest) < FEW_VALUES:
        return []
    low, high, spread = rest.min(), rest.max(), rest.std()
    return [
        int(code)
        for code in np.unique(values[coded])
        if (code < 0 < low and len(np.unique(rest)) > 2)
        or not low - 4 * spread <= code <= high + 4 * spread
    ]
