"""Which measures are skewed enough to be analysed as logarithms."""

import numpy as np

from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import Block
from dgapp.core.notice import InputError, listing
from dgapp.stats.quantiles import SortedColumns

MOST_SKEW = 0.15
FEWEST_DISTINCT = 10  # a measure with fewer values is a rating or a category
_TIED = 0.1  # with this share at its lowest value, a measure has a detection limit
_MOST_MARKS = 100  # whole numbers that end there or lower are a test's score, such as MMSE
_WIDE = 2  # the 90th percentile over the 10th, which ventricles reach and no other structure
_PANEL, _LARGEST_LOGARITHM, _LEVELS_APART, _FEW_SKEWED = 20, 25, 3, 0.25


def skewed(values: Floats, block: Block, wide_regions_alone: bool = False) -> Mask:
    """Return the block's features whose `values` are skewed to the right, and less so as logs.

    Regions are judged together, so that they keep one unit. With `wide_regions_alone`, one that
    differs severalfold between people counts as skewed whatever the others do.
    """
    columns, lowest = SortedColumns(values), np.fmin.reduce(values)
    # People at a detection limit share one value, so the skew is that of the rest.
    ordered, tied = columns.values, np.ones(len(lowest), dtype=np.intp)
    repeats = (ordered[:, 1:2] == ordered[:, :1]).any(axis=1)
    tied[repeats] = np.count_nonzero(ordered[repeats] == ordered[repeats, :1], axis=1)
    quantiles = columns.quantiles(
        0.1, 0.5, 0.9, skipped=np.where(tied > _TIED * columns.counts, tied, 0)
    )
    eligible = (quantiles[0] > 0) & (quantiles[2] > quantiles[0])
    eligible &= columns.have_distinct(FEWEST_DISTINCT) & ~block.logarithmic
    # Subtracting a blank leaves a few small negative values. Others show that these are no amounts.
    amounts = lowest > -np.abs(quantiles[1]) / 2
    eligible &= amounts
    quantiles[:, ~eligible] = [[1], [2], [3]]
    raw, logged = _skew(*quantiles), _skew(*np.log(quantiles))
    regional = np.array([each.region is not None for each in block.features], bool) & amounts
    wide = regional & eligible & (quantiles[2] > _WIDE * quantiles[0]) & wide_regions_alone
    if (judged := regional & eligible).any():
        raw[regional], logged[regional] = np.median(raw[judged]), np.median(logged[judged])
    found = wide | ((raw > MOST_SKEW) & (np.abs(logged) < raw))
    # An upper limit cuts off the tail that would show the skew.
    highest = ordered[np.arange(len(ordered)), columns.counts - 1]
    for j in np.flatnonzero(eligible & ~regional & (quantiles[2] == highest)):
        own = ordered[j, : columns.counts[j]]
        is_full_marks = highest[j] <= _MOST_MARKS and not (own % 1).any()
        found[j] = not is_full_marks and _is_nearer_lognormal(own)
    return found


def logged_already(block: Block) -> Mask:
    """Return its measures with no long tail, if it looks logged and some would be logged again.

    Logarithms of amounts lie at many levels, all of them low, and vary alike at each.
    """
    values, none = block.values, np.zeros(len(block.features), bool)
    if len(none) < _PANEL or block.logarithmic.all() or any(f.region for f in block.features):
        return none
    highest = np.fmax.reduce(values)
    if not np.fmax.reduce(highest) < _LARGEST_LOGARITHM:
        return none
    low, middle, high = SortedColumns(values).quantiles(0.1, 0.5, 0.9)
    own = (low > 0) & (high > low)
    if own.sum() < _PANEL or np.ptp(middle[own]) < _LEVELS_APART or not (middle[own] % 0.5).any():
        return none  # one scale, such as a ratio's, or counts
    growth = np.polyfit(np.log(middle[own]), np.log((high - low)[own]), 1)[0]  # 1 for amounts
    short, again = highest < 2 * high, skewed(values, block)
    return short if growth < 0.5 and (again & short).any() and again.mean() < _FEW_SKEWED else none


def _is_nearer_lognormal(ordered: Floats) -> bool:
    """Return whether logarithms straighten the normal plot of the values between its two ends."""
    from scipy.special import ndtri  # slow to import, and reading a table seldom needs it

    inside = (ordered > max(0, ordered[0])) & (ordered < ordered[-1])
    scores, own = ndtri((np.flatnonzero(inside) + 0.5) / len(ordered)), ordered[inside]
    if len(np.unique(own)) < 3:
        return False
    plain, logged = np.corrcoef([scores, own, np.log(own)])[0, 1:]
    return bool(logged > plain)


def _skew(low: Floats, middle: Floats, high: Floats) -> Floats:
    return (high + low - 2 * middle) / (high - low)


def refuse_negative(block: Block) -> None:
    """Refuse to take the logarithms of all its values if they may be logarithms already."""
    if names := [block.features[j].name for j in np.flatnonzero((block.values < 0).any(axis=0))]:
        raise InputError(
            "negative-values",
            f"{block.name} is to be log-transformed, but has negative values in {listing(names)}.",
            "Let dgapp choose what to transform, or leave those out.",
        )


def log_floors(values: Floats) -> Floats:
    """Return half of each column's smallest positive value, to stand for zero or less."""
    lowest = np.fmin.reduce(values)
    if (has_zeros := lowest <= 0).any():
        own = values.compress(has_zeros, axis=1)
        lowest[has_zeros] = np.fmin.reduce(np.where(own > 0, own, np.nan))
    return lowest / 2


def with_logarithms(values: Floats, floors: Floats) -> Floats:
    """Take, in place, the logarithms of the columns whose floor is not NaN."""
    if (logged := ~np.isnan(floors)).any():
        own = values.compress(logged, axis=1)
        np.copyto(own, floors[logged], where=own <= 0)
        values[:, logged] = np.log(own, out=own)
    return values
