"""Limit extreme values, so that a slipped decimal or a bad sample cannot decide a result."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.special import bdtrc

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Block, Cohort
from dgapp.core.records import record
from dgapp.parts.citations import Citations, Detail
from dgapp.prepare.step import People, Step, TrainingRows
from dgapp.stats.quantiles import SortedColumns
from dgapp.stats.skew import FEWEST_DISTINCT

MARGIN = 0.7  # of the range from the 5th to the 95th percentile: ± 4 SD for normal data
# Mistakes are taken to spoil at least this share of every group's values. More people of one
# diagnosis beyond a limit than that explains are the disease's doing, and are not clipped.
_MISTAKES, _CHANCE, _FEWEST_TOGETHER = 0.01, 0.02, 2
_REACH = 7  # in those ranges: anything further beyond a limit is a mistake, whoever shares it


@record("clip")
class Clip(Step):
    lows: Floats  # infinite for a feature that is left alone
    highs: Floats

    @classmethod
    def is_needed(cls, cohort: Cohort, block: Block, for_new_people: bool) -> bool:
        """Repeated measures have a rule of their own, in `stray_visits`."""
        return block.clip and not block.repeated

    @classmethod
    def fit(cls, values: Floats, training: TrainingRows) -> Self:
        columns = SortedColumns(values)
        low, high = columns.quantiles(0.05, 0.95)
        spread = (high > low) & columns.have_distinct(FEWEST_DISTINCT)
        lows = np.where(spread, low - MARGIN * (high - low), -np.inf)
        highs = np.where(spread, high + MARGIN * (high - low), np.inf)
        reach = _REACH * (high - low)
        rows, js = np.divmod(np.flatnonzero((values < lows) | (values > highs)), len(lows))
        own = values[rows, js]
        under, over = (
            (beyond > 0) & (beyond < reach[js]) for beyond in (lows[js] - own, own - highs[js])
        )
        below, above = (rows[under], js[under]), (rows[over], js[over])
        lows = -_widened(-lows, -values[below], below, training.group)
        return cls(lows, _widened(highs, values[above], above, training.group))

    def apply(self, values: Floats, people: People) -> Floats:
        return np.minimum(np.maximum(values, self.lows, out=values), self.highs, out=values)

    @classmethod
    def describe(cls, cohort: Cohort, cite: Citations) -> Iterator[str]:
        clipped = [block for block in cohort.blocks if cls.is_needed(cohort, block, False)]
        grouped = bool(with_predictor_as_groups(cohort).group.any())
        unless = ", unless more of one group lay beyond it than mistakes would explain" * grouped
        yield f"Any extreme values{cohort.of_blocks(clipped)} were winsorised."
        yield Detail(
            "Values were winsorised to the range from the 5th to the 95th "
            f"percentile, extended on each side by {MARGIN} times its width (about ± 4 SD for "
            f"normal data){unless}."
        )


def with_predictor_as_groups(cohort: Cohort) -> Cohort:
    """Return it with its groups split by a predictor of 0 and 1, which is two groups as well."""
    two = (y.values for y in cohort.targets if y.type == "number" and len(np.unique(y.values)) == 2)
    for values in two:
        return replace(cohort, group=2 * cohort.group + (values > values.min()))
    return cohort


def _widened(limits: Floats, beyond: Floats, cells: tuple[Ints, ...], diagnosis: Ints) -> Floats:
    """Return upper limits that take in any group whose people lie `beyond` them together."""
    rows, columns = cells
    if len(rows) < _FEWEST_TOGETHER:
        return limits
    sizes, groups = np.bincount(diagnosis), diagnosis[rows]
    counts = np.zeros((len(limits), len(sizes)), dtype=np.intp)
    np.add.at(counts, (columns, groups), 1)
    rates = np.maximum(_MISTAKES, (counts[:, sizes > 0] / sizes[sizes > 0]).min(axis=1))
    column, group = np.nonzero(counts >= _FEWEST_TOGETHER)
    together = bdtrc(counts[column, group] - 1, sizes[group], rates[column]) < _CHANCE
    widened = limits.copy()
    for j, k in zip(column[together], group[together], strict=True):
        middle = np.median(beyond[(columns == j) & (groups == k)])
        widened[j] = max(widened[j], 2 * middle - limits[j])
    return widened
