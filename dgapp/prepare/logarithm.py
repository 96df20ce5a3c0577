"""Take the natural logarithm of skewed measures, such as concentrations."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import ABOVE_LIMIT, Block, Cohort
from dgapp.core.notice import full_listing
from dgapp.core.records import record
from dgapp.parts.citations import Citations, Detail
from dgapp.prepare.step import People, Step, TrainingRows
from dgapp.stats.skew import MOST_SKEW, log_floors, refuse_negative, skewed, with_logarithms


@record("logarithm")
class Logarithm(Step):
    floors: Floats  # what a value of zero or less counts as; NaN for a feature that is not logged

    @property
    def logged(self) -> Mask:
        return ~np.isnan(self.floors)

    @classmethod
    def is_needed(cls, cohort: Cohort, block: Block, for_new_people: bool) -> bool:
        """A slope is never logged, though it may be that of logarithms."""
        return block.transform != "none" and block.time_spread is None

    @classmethod
    def fit(cls, values: Floats, training: TrainingRows) -> Self:
        return cls(log_floors_for(values, training.block))

    def apply(self, values: Floats, people: People) -> Floats:
        return with_logarithms(values, self.floors)

    @classmethod
    def describe(cls, cohort: Cohort, cite: Citations) -> Iterator[str]:
        logged = [block for block in cohort.blocks if cls.is_needed(cohort, block, False)]
        by_rule, always = (
            [block for block in logged if block.transform == how] for how in ("auto", "log")
        )
        if by_rule:
            yield f"Any skewed measures{cohort.of_blocks(by_rule)} were log-transformed."
            before = full_listing(block.name for block in by_rule if block.logarithmic.mean() > 0.5)
            yield before and f"The values of {before} were taken to be logarithms already."
            regional = [
                block for block in by_rule if sum(bool(f.region) for f in block.features) > 1
            ]
            yield (
                "The brain regions of a block were judged together, by their median skewness, so "
                "that they kept one unit."
            ) * bool(regional)
            yield Detail(
                "In a block with several visits, a region that differed twofold between its 10th "
                "and 90th percentiles, as ventricles do, was log-transformed whatever the others."
                * any(block.repeated for block in regional)
            )
            yield Detail(
                "A measure with positive values counted as skewed if its quantile skewness "
                f"exceeded {MOST_SKEW} and the logarithm reduced it."
            )
        if by_rule and any(np.any(b.censored == ABOVE_LIMIT) for b in logged):
            yield Detail("Below an assay's upper limit, skew was judged by a normal plot.")
        if always:
            yield f"All measures{cohort.of_blocks(always)} were log-transformed."
        yield (
            Detail(
                "Before log transformation, any value of zero or less was replaced by half the "
                "measure's smallest positive value."
            )
        )


def log_floors_for(values: Floats, block: Block) -> Floats:
    """Return the `floors` of a block's features, judged by these values of it."""
    floors, logged = (
        np.full(values.shape[1], np.nan),
        np.full(values.shape[1], block.transform == "log"),
    )
    if block.transform == "auto":
        logged = skewed(values, block, bool(block.repeated))
    floors[logged] = log_floors(values.compress(logged, axis=1))
    return floors


def check_logarithms(cohort: Cohort) -> None:
    """Refuse to take the logarithm of a block that may be logarithms already."""
    for block in cohort.everyone.blocks:
        if block.transform == "log" and block.time_spread is None:
            refuse_negative(block)
