"""How far a value lies from the rest."""

import numpy as np

from dgapp.core.arrays import Floats

OUTLYING = 5  # in robust standard deviations


def robust_scores(values: Floats) -> Floats:
    """Return distances from each column's median in units of 1.48 MAD, which is the SD of normal
    data.

    Where most values are equal the MAD is zero, and 1.25 times the mean distance stands in.
    """
    distances = values - np.nanmedian(values, axis=0)
    usual = 1.4826 * np.nanmedian(np.abs(distances), axis=0)
    spread = np.where(usual > 0, usual, 1.2533 * np.nanmean(np.abs(distances), axis=0))
    return distances / np.where(spread > 0, spread, 1)
