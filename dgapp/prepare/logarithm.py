"""Take the natural logarithm of skewed measures, such as concentrations."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import Block, Cohort
from dgapp.core.notice import InputError, full_listing, listing
from dgapp.core.records import record
from dgapp.parts.citations import Citations
from dgapp.prepare.step import People, Step, TrainingRows
from dgapp.stats.quantiles import SortedColumns

MOST_SKEW = 0.15
FEWEST_DISTINCT = 10  # a measure with fewer values is a rating or a category
_TIED = 0.1  # with this share at its lowest value, a measure has a detection limit


@record("logarithm")
class Logarithm(Step):
    floors: Floats  # what a value of zero or less counts as; NaN for a feature that is not logged

    @property
    def logged(self) -> Mask:
        return ~np.isnan(self.floors)

    @classmethod
    def is_needed(cls, cohort: Cohort, block: Block, for_new_people: bool) -> bool:
        return block.transform != "none"

    @classmethod
    def fit(cls, values: Floats, training: TrainingRows) -> Self:
        """A value of zero or less lies under a limit, taken as half the smallest positive one."""
        lowest = np.fmin.reduce(values)
        positive = lowest.copy()
        if (has_zeros := lowest <= 0).any():
            own = values.compress(has_zeros, axis=1)
            positive[has_zeros] = np.fmin.reduce(np.where(own > 0, own, np.nan))
        block = training.block
        wanted = block.transform == "log" or _skewed(SortedColumns(values), lowest, block)
        return cls(np.where(wanted, positive / 2, np.nan))

    def apply(self, values: Floats, people: People) -> Floats:
        if self.logged.any():
            own = values.compress(self.logged, axis=1)
            np.copyto(own, self.floors[self.logged], where=own <= 0)
            values[:, self.logged] = np.log(own, out=own)
        return values

    @classmethod
    def describe(cls, cohort: Cohort, cite: Citations) -> Iterator[str]:
        by_rule, always = (
            full_listing(block.name for block in cohort.blocks if block.transform == how)
            for how in ("auto", "log")
        )
        if by_rule:
            yield (
                f"In {by_rule}, measures with positive values were log-transformed if their "
                f"quantile skewness exceeded {MOST_SKEW} and the transformation reduced it."
            )
        if always:
            yield f"All measures of {always} were log-transformed."
        yield (
            "Before log transformation, any value of zero or less was replaced by half the "
            "measure's smallest positive value."
        )


def _skewed(columns: SortedColumns, lowest: Floats, block: Block) -> Mask:
    """Return the features that are skewed to the right, and less so as logarithms.

    People at a detection limit share one value, so the skew is that of the rest.
    """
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
    # Regions are judged together, so that they keep one unit.
    regional = np.array([feature.region is not None for feature in block.features]) & amounts
    if (judged := regional & eligible).any():
        raw[regional], logged[regional] = np.median(raw[judged]), np.median(logged[judged])
    return (raw > MOST_SKEW) & (np.abs(logged) < raw)


def _skew(low: Floats, middle: Floats, high: Floats) -> Floats:
    return (high + low - 2 * middle) / (high - low)


def check_logarithms(cohort: Cohort) -> None:
    """Refuse to take the logarithm of a block that may be logarithms already."""
    for block in (block for block in cohort.blocks if block.transform == "log"):
        if names := [
            block.features[j].name for j in np.flatnonzero((block.values < 0).any(axis=0))
        ]:
            raise InputError(
                "negative-values",
                f"{block.name} is to be log-transformed, but has negative values in "
                f"{listing(names)}.",
                "Let dgapp choose which measures to transform, or leave those out.",
            )
