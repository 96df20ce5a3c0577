"""Cross-validation folds, stratified by diagnosis."""

import numpy as np

from dgapp.core.arrays import Ints

FOLDS = 5


def assign_folds(diagnosis: Ints, rng: np.random.Generator) -> Ints:
    """Shuffle each group and deal it out, so that fold and group sizes differ by one at most."""
    # A group is known by its first member, so that the order of the groups changes nothing.
    _, first_member, group = np.unique(diagnosis, return_index=True, return_inverse=True)
    order = np.lexsort((rng.permutation(len(diagnosis)), first_member[group]))
    folds = np.empty_like(order)
    folds[order] = np.arange(len(order)) % FOLDS
    return folds
