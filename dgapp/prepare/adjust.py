"""Subtract the covariates' effects."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.cohort import Block, Cohort
from dgapp.core.notice import full_listing
from dgapp.core.records import record
from dgapp.parts.citations import Citations
from dgapp.prepare.step import People, Step, TrainingRows
from dgapp.stats.least_squares import column_sums, covariate_effects


@record("adjust")
class Adjust(Step):
    covariate_means: Floats
    effects: Floats  # covariates by features

    @classmethod
    def is_needed(cls, cohort: Cohort, block: Block, for_new_people: bool) -> bool:
        return bool(block.covariates)

    @classmethod
    def fit(cls, values: Floats, training: TrainingRows) -> Self:
        """Estimate the effects with the sites in the model, so that theirs are kept apart."""
        own = terms = training.covariates
        if training.cohort.harmonised and (site := training.cohort.site):
            terms = np.hstack([own, site.design[training.rows]])
        effects = covariate_effects(values, terms, training.diagnosis)[: own.shape[1]]
        return cls(column_sums(own) / len(own), effects)

    def apply(self, values: Floats, people: People) -> Floats:
        values += np.nan_to_num(self.covariate_means - people.covariates) @ self.effects
        return values

    def magnitude(self, people: People) -> Floats:
        squares = people.covariates**2
        return np.sqrt(column_sums(squares) / len(squares)) @ np.abs(self.effects)

    @classmethod
    def describe(
        cls,
        cohort: Cohort,
        cite: Citations,
        how: str = "with diagnosis in the model, subtracting only the covariates' part",
    ) -> Iterator[str]:
        sharing: dict[tuple[str, ...], list[str]] = {}
        for block in cohort.blocks:
            if block.covariates:
                sharing.setdefault(block.covariates, []).append(block.name)
        if each := [f"{full_listing(own)} for {full_listing(by)}" for by, own in sharing.items()]:
            yield f"We adjusted {'; and '.join(each)}, by linear regression {how}."
