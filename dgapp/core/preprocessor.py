"""What a block's training rows taught about adjusting, imputing and z-scoring it."""

from dataclasses import dataclass

import numpy as np

from dgapp.core.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Applying it needs no diagnosis and no target."""

    covariate_means: Floats
    effects: Floats
    medians: Floats
    means: Floats
    scales: Floats  # infinite for a constant column, which so becomes zero

    @property
    def constant(self) -> Mask:
        return np.isinf(self.scales)

    def apply(self, values: Floats, covariates: Floats) -> Floats:
        adjusted = values - (covariates - self.covariate_means) @ self.effects
        return (np.where(np.isnan(values), self.medians, adjusted) - self.means) / self.scales
