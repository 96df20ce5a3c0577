"""Find columns that are not the measurements that they seem to be."""

import re

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.readers.cells import fold
from dgapp.readers.genotypes.typed import FEW_VALUES, is_named_apoe

CLOSE = 0.8  # a correlation with the target that no single brain measure or protein reaches


def closeness(values: Floats, target: Floats) -> float:
    """The size of their correlation, among the people who have a value."""
    known = ~np.isnan(values)
    values, target = values[known], target[known]
    if not known.any() or not np.ptp(values) or not np.ptp(target):
        return 0.0
    return abs(np.corrcoef(values, target)[0, 1])


def recodes_target(name: str, values: Floats, target_name: str, target: Floats) -> bool:
    """Whether a column is the target over again, and so would predict it for no good reason."""
    r, known = closeness(values, target), ~np.isnan(values)
    if not r:
        return False
    values, target = values[known], target[known]
    # A protein called APOE is a real measure; an allele column or an imputed dosage is not.
    genotypes = is_named_apoe(name) and len(np.unique(target)) <= FEW_VALUES
    if genotypes and len(np.unique(values)) <= FEW_VALUES:
        return True
    namesake = genotypes or fold(target_name) in (fold(name), *re.split(r"[ _.]", fold(name)))
    limit = CLOSE if namesake else 0.999
    return r > limit or recodes_groups(values, target) or _is_cut_of(values, target)


def recodes_groups(values: Floats, groups: Floats) -> bool:
    """Whether either of two columns with few values all but follows from the other."""
    known = ~np.isnan(values)
    first, second = (np.unique(v[known], return_inverse=True)[1] for v in (values, groups))
    levels = first.max(initial=0) + 1, second.max(initial=0) + 1
    if min(levels) < 2 or max(levels) > min(FEW_VALUES, len(first) // 4):
        return False
    counts = np.zeros(levels)
    np.add.at(counts, (first, second), 1)
    # Goodman and Kruskal's lambda: knowing one column saves nine in ten wrong guesses of the other.
    return any(
        len(first) - table.max(axis=1).sum() <= 0.1 * (len(first) - table.sum(axis=0).max())
        for table in (counts, counts.T)
    )


def _is_cut_of(values: Floats, target: Floats) -> bool:
    """Whether a column only rises, or only falls, with the target: a logarithm or a cut-off."""
    if len(np.unique(target)) <= FEW_VALUES or np.sum(values != np.median(values)) < 5:
        return False
    steps = np.diff(values[np.argsort(target)])
    return bool((steps >= 0).all() or (steps <= 0).all())
