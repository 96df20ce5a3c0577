"""Limit extreme values, so that a slipped decimal or a bad sample cannot decide a result."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy.special import bdtrc

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Block, Cohort
from dgapp.core.notice import full_listing
from dgapp.core.records import record
from dgapp.parts.citations import Citations
from dgapp.prepare.logarithm import FEWEST_DISTINCT
from dgapp.prepare.step import People, Step, TrainingRows
from dgapp.stats.quantiles import SortedColumns

MARGIN = 0.7  # of the range from the 5th to the 95th percentile: ± 4 SD for normal data
# Mistakes are taken to spoil at most this share of a measure's values. More people of one
# diagnosis beyond a limit than that explains are the disease's doing, and are not clipped.
_MISTAKES, _CHANCE, _FEWEST_TOGETHER = 0.01, 0.02, 2


@record("clip")
class Clip(Step):
    lows: Floats  # infinite for a feature that is left alone
    highs: Floats

    @classmethod
    def is_needed(cls, cohort: Cohort, block: Block, for_new_people: bool) -> bool:
        return block.clip

    @classmethod
    def fit(cls, values: Floats, training: TrainingRows) -> Self:
        columns = SortedColumns(values)
        low, high = columns.quantiles(0.05, 0.95)
        spread = (high > low) & (columns.distinct >= FEWEST_DISTINCT)
        lows = np.where(spread, low - MARGIN * (high - low), -np.inf)
        highs = np.where(spread, high + MARGIN * (high - low), np.inf)
        below, above = np.nonzero(values < lows), np.nonzero(values > highs)
        lows = -_widened(-lows, -values[below], below, training.diagnosis)
        return cls(lows, _widened(highs, values[above], above, training.diagnosis))

    def apply(self, values: Floats, people: People) -> Floats:
        return np.clip(values, self.lows, self.highs, out=values)

    @classmethod
    def describe(cls, cohort: Cohort, cite: Citations) -> Iterator[str]:
        names = full_listing(block.name for block in cohort.blocks if block.clip)
        yield (
            f"In {names}, extreme values were winsorised to the range from the 5th to the 95th "
            f"percentile, extended on each side by {MARGIN} times its width (about ± 4 SD for "
            "normal data), unless several people with one diagnosis lay beyond it together."
        )


def _widened(limits: Floats, beyond: Floats, cells: tuple[Ints, ...], diagnosis: Ints) -> Floats:
    """Return upper limits that take in any group whose people lie `beyond` them together."""
    rows, columns = cells
    sizes, groups = np.bincount(diagnosis), diagnosis[rows]
    counts = np.zeros((len(limits), len(sizes)), dtype=np.intp)
    np.add.at(counts, (columns, groups), 1)
    together = counts >= _FEWEST_TOGETHER
    together[together] = (
        bdtrc(counts[together] - 1, sizes[np.nonzero(together)[1]], _MISTAKES) < _CHANCE
    )
    widened = limits.copy()
    for column, group in np.argwhere(together):
        middle = np.median(beyond[(columns == column) & (groups == group)])
        widened[column] = max(widened[column], 2 * middle - limits[column])
    return widened
