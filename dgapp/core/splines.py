"""The natural cubic spline by which age enters every model."""

import numpy as np

from dgapp.core.arrays import Floats

# By the number of knots. Three and four are Harrell's; six also follow the oldest and youngest.
_PERCENTILES = {3: (10, 50, 90), 4: (5, 35, 65, 95), 6: (1, 15, 38, 62, 85, 99)}


def place_knots(values: Floats, count: int) -> Floats:
    places = (
        np.array(_PERCENTILES[count]) / 100 * (len(values) - 1)
    )  # as np.percentile, but quicker
    return np.unique(np.interp(places, np.arange(len(values)), np.sort(values)))


def spline_terms(values: Floats, knots: Floats) -> Floats:
    """Return the columns that make a straight line in `values` a natural cubic spline.

    There are two fewer than knots, and they are linear beyond the outer ones.
    """
    if len(knots) < 3:
        return np.empty((len(values), 0))
    beyond = np.maximum(values[:, None] - knots, 0) / np.ptp(knots)
    cubes = beyond * beyond * beyond
    slopes = (cubes[:, :-1] - cubes[:, -1:]) * np.ptp(knots) / (knots[-1] - knots[:-1])
    return slopes[:, :-1] - slopes[:, -1:]
