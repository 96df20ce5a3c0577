"""Turn each feature into z-scores."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.cohort import Cohort
from dgapp.core.records import record
from dgapp.parts.citations import Citations
from dgapp.prepare.step import People, Step, TrainingRows
from dgapp.stats.least_squares import ROUNDING, column_sums


@record("standardise")
class Standardise(Step):
    means: Floats
    scales: Floats  # infinite for a constant feature, which so becomes zero

    @classmethod
    def fit(cls, values: Floats, training: TrainingRows) -> Self:
        means = column_sums(values) / len(values)
        centred = values - means
        scales = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(values))
        sizes = sum((step.magnitude(training) for step in training.earlier), np.abs(means))
        return cls(means, np.where(scales > ROUNDING * sizes, scales, np.inf))

    def apply(self, values: Floats, people: People) -> Floats:
        values -= self.means
        values *= 1 / self.scales
        return values

    @classmethod
    def describe(cls, cohort: Cohort, cite: Citations) -> Iterator[str]:
        yield (
            "Measures were z-scored. In cross-validation, all preprocessing was fitted to the "
            "training data only."
        )
