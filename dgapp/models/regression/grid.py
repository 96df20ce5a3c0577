"""The settings that tuning chooses among."""

from dataclasses import dataclass

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.settings import GUIDANCE, SPARSITY, Analysis, Setting

MAX_REGIONS = Setting[int | None](
    "max_regions",
    "Most regions or measures to keep",
    "A fixed upper limit, which no method needs, and which may predict less well. Where blocks are "
    "fitted separately, it holds for each.",
    int,
    None,
    {"ge": 1},
    suggested=10,
    expert=False,
    decides={"sparsity": None},
)

GUIDANCES = (0.0, 3.0, 10.0, 30.0, 100.0)
SPARSITIES = np.geomspace(0.9, 0.01, 24)
# Any lower, and a weighted penalty no longer keeps out the consequences of the disease.
SHORT_LIST = np.geomspace(0.9, 0.18, 12)
# With a cap on the regions, the grid runs up to the empty model, which always meets it.
_CAPPED = (1, 0.98, 0.95)
PUBLISHED = (1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)


@dataclass(frozen=True)
class Grid:
    """Guidance rises along its axis and sparsity falls, so the plainest model comes first.

    The paper's grids are in lambda1 = n λ and lambda2 = guidance / 2n, so their meaning depends on
    the training set.
    """

    analysis: Analysis
    guided: bool
    short_list: bool = False
    slack: float = 1  # in standard errors, by which a sparser model may score less

    def guidance(self, n: int) -> Floats:
        if not self.guided:
            return np.zeros(1)
        if self.analysis[GUIDANCE] is not None:
            return np.array([self.analysis[GUIDANCE]])
        return 2 * n * np.array(PUBLISHED) if self.analysis.as_published else np.array(GUIDANCES)

    def sparsity(self, n: int, lambda_max: float) -> Floats:
        if self.analysis[SPARSITY] is not None:
            return np.array([self.analysis[SPARSITY]])
        if self.analysis.as_published:
            return np.array(PUBLISHED[::-1]) / (n * lambda_max)
        usual = SHORT_LIST if self.short_list else SPARSITIES
        return np.concatenate([_CAPPED, usual]) if self.analysis[MAX_REGIONS] else usual

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.guidance(1)), len(self.sparsity(1, 1))

    @property
    def first_pass(self) -> Ints:
        """The sparsities that are tried at every guidance. The rest are tried at the best one."""
        guidances, every = self.shape[0], np.arange(self.shape[1])
        whole = guidances == 1 or self.analysis.tunes_exactly or self.analysis[MAX_REGIONS]
        return every if whole or len(every) == 1 else every[2::4]

    @property
    def tuned(self) -> bool:
        return self.shape != (1, 1)
