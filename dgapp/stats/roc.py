"""ROC curves."""

import numpy as np

from dgapp.core.arrays import Floats, Mask


def roc_curve(score: Floats, later: Mask) -> Floats:
    """Return the curve as (points, 2). Tied people share a step, which is then a slope."""
    level = np.unique(-score, return_inverse=True)[1]
    counts = [np.bincount(level[group], minlength=level.max() + 1) for group in (~later, later)]
    return np.vstack([[0, 0], np.transpose([np.cumsum(each) / each.sum() for each in counts])])


def held_out_curve(score: Floats, later: Mask, train: Mask, test: Mask) -> Floats:
    """Return the ROC curve of the `test` rows.

    Which group scores higher is learnt in training too, so chance stays at one half.
    """
    rising = area_under(roc_curve(score[train], later[train])) >= 0.5 - 1e-12
    return roc_curve(score[test] * (1 if rising else -1), later[test])


def area_under(curve: Floats) -> float:
    return float(np.trapezoid(curve[:, 1], curve[:, 0]))
