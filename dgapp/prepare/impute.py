"""Give each missing value its feature's median."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.cohort import Block, Cohort
from dgapp.core.records import record
from dgapp.parts.citations import Citations
from dgapp.prepare.step import People, Step, TrainingRows


@record("impute")
class Impute(Step):
    medians: Floats  # in a fold, NaN for a feature that nobody in the cohort lacks

    @classmethod
    def is_needed(cls, cohort: Cohort, block: Block, for_new_people: bool) -> bool:
        return for_new_people or bool(block.incomplete.any())

    @classmethod
    def fit(cls, values: Floats, training: TrainingRows) -> Self:
        wanted = training.block.incomplete | training.for_new_people
        medians = np.full(len(wanted), np.nan)
        medians[wanted] = column_medians(values.compress(wanted, axis=1))
        return cls(medians)

    def apply(self, values: Floats, people: People) -> Floats:
        np.copyto(values, self.medians, where=np.isnan(values))
        return values

    @classmethod
    def describe(cls, cohort: Cohort, cite: Citations, whose: str = "") -> Iterator[str]:
        if gaps := sum(int(np.isnan(block.values).sum()) for block in cohort.blocks):
            yield f"Missing values ({gaps:,} in all) were imputed with the measure's median{whose}."


def column_medians(values: Floats) -> Floats:
    """Return the columns' medians, ignoring NaN, and zero for a column with no value."""
    ordered = values.T.copy()
    ordered.sort()  # NaN sorts last
    present = np.count_nonzero(~np.isnan(ordered), axis=1)
    middle = np.take_along_axis(ordered, np.column_stack([(present - 1) // 2, present // 2]), 1)
    return np.nan_to_num(middle.mean(axis=1))
