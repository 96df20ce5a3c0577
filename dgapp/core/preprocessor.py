"""What a block's training rows taught about adjusting, imputing and z-scoring it."""

from dataclasses import dataclass

import numpy as np

from dgapp.core.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Harmoniser:
    """ComBat's parameters, as sites by features."""

    centre: Floats
    shifts: Floats
    stretches: Floats

    def apply(self, values: Floats, sites: Ints) -> Floats:
        """A site of -1 is unknown, and is left as it is."""
        moved = self.centre + (values - self.centre - self.shifts[sites]) / self.stretches[sites]
        return np.where(sites[:, None] < 0, values, moved)


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Applying it needs no diagnosis and no target."""

    covariate_means: Floats
    effects: Floats
    medians: Floats  # in a fold, NaN for a feature that nobody in the cohort lacks
    means: Floats
    scales: Floats  # infinite for a constant column, which so becomes zero
    harmoniser: Harmoniser | None = None

    @property
    def constant(self) -> Mask:
        return np.isinf(self.scales)

    def apply(self, values: Floats, covariates: Floats, sites: Ints | None = None) -> Floats:
        adjusted = values - (covariates - self.covariate_means) @ self.effects
        if self.harmoniser:
            assert sites is not None
            adjusted = self.harmoniser.apply(adjusted, sites)
        np.copyto(adjusted, self.medians, where=np.isnan(values))
        adjusted -= self.means
        adjusted /= self.scales
        return adjusted
