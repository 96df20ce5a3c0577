"""The settings that tuning chooses among, for the two sides."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.notice import InputError
from dgapp.core.settings import (
    COMPARE,
    EXACT_TUNING,
    GUIDANCE,
    PROTOCOL,
    SEED,
    SPARSITY,
    Analysis,
    Setting,
)
from dgapp.crossval.model import Model

SPARSITY_Y = replace(
    SPARSITY,
    key="sparsity_y",
    label="Another sparsity for side Y",
    help="The DSCCA paper's λ2, relative to the largest useful one.",
)
BETA1 = Setting[float | None](
    "beta1",
    "Guidance as the paper's β",
    "It is β1, and β2 unless that is set. With α it amounts to one strength of guidance.",
    float,
    None,
    {"ge": 0, "le": 1_000},
    suggested=lambda cohort: 10 / (6 * len(cohort)),  # a guidance of 10
    fixes="guidance",
    decides={"guidance": None},
)
BETA2 = replace(
    BETA1,
    key="beta2",
    label="Another β for side Y",
    help="The paper's β2.",
    fixes="",
    needs="beta1",
    decides={},
)
ALPHA = Setting[float | None](
    "alpha",
    "Another α than 0.5",
    "It weighs closeness within groups against distance between them.",
    float,
    None,
    {"ge": 0, "le": 1},
    suggested=0.5,
    needs="beta1",
)
SHRINKAGE = Setting[float | None](
    "shrinkage",
    "Another shrinkage than 0.1",
    "It steadies the weights of correlated measures. The paper has none.",
    float,
    None,
    {"ge": 0, "lt": 1},  # 1 would undo the guidance
    suggested=0.1,
)
OFFERED = (
    COMPARE,
    SPARSITY,
    SPARSITY_Y,
    GUIDANCE,
    BETA1,
    BETA2,
    ALPHA,
    SHRINKAGE,
    SEED,
    EXACT_TUNING,
    PROTOCOL,
)
_DEFAULT_ALPHA, _DEFAULT_SHRINKAGE = 0.5, 0.1
GUIDANCES = (0.0, 3.0, 10.0, 30.0, 100.0)
SPARSITIES = (0.4, 0.2, 0.1, 0.05)
PMA_SPARSITIES = (0.9, 0.8, 0.7, 0.5, 0.3)  # one minus the penalties of R's PMA package
# Those of the full permutation test: of all grids of four, one that kept its power for every link.
COARSE_GUIDANCES, COARSE_SPARSITIES = (0.0, 100.0), (0.3, 0.2)
PMA = "pma"


def guidance_from_paper(analysis: Analysis, n: int) -> Floats:
    """Return the guidance of X and Y that the paper's alpha and betas amount to, with gamma = 1.

    As L_w + L_b = nI - 11', the quadratic of its Eq. 5 is (1 - β(1 - α)n) X'X + β X'L_w X.
    """
    alpha, beta1, beta2 = analysis[ALPHA], analysis[BETA1], analysis[BETA2]
    alpha = _DEFAULT_ALPHA if alpha is None else alpha
    betas = np.array([beta1, beta1 if beta2 is None else beta2])
    weights = 1 - betas * (1 - alpha) * n
    if weights.min() <= 1e-12:
        raise InputError(
            "unbounded-beta",
            f"With beta = {betas.max():g} the model may have no solution (it can be unbounded). "
            f"For alpha = {alpha:g} and {n:,} people, beta must be below "
            f"{1 / ((1 - alpha) * n):.4g}.",
            "Lower beta, or let the guidance be tuned.",
        )
    return n * betas / weights


@dataclass(frozen=True)
class Grid:
    """Each setting is a pair, for X and for Y. Guidance rises and sparsity falls along its axis."""

    analysis: Analysis
    method: Model
    people: int  # in the whole cohort, so that β means the same in every fold
    coarse: bool = False  # with fewer settings, of which the best is taken, and a loose final fit

    @property
    def is_pma(self) -> bool:
        return self.method.key == PMA

    @property
    def guidance(self) -> Floats:
        analysis = self.analysis
        if not self.method.guided:
            return np.zeros((1, 2))
        if analysis[BETA1] is not None:
            return guidance_from_paper(analysis, self.people)[None]
        tried = COARSE_GUIDANCES if self.coarse else GUIDANCES
        values = tried if analysis[GUIDANCE] is None else (analysis[GUIDANCE],)
        return np.array([(value, value) for value in values])

    @property
    def sparsity(self) -> Floats:
        x = self.analysis[SPARSITY]
        y = x if self.analysis[SPARSITY_Y] is None else self.analysis[SPARSITY_Y]
        # PMA's sparsity is on another scale, so a value fixed for one does not carry to the other.
        if self.is_pma != (self.analysis.method == PMA):
            x = y = None
        if self.coarse:
            alike = (
                [each if fixed is None else fixed for fixed in (x, y)] for each in COARSE_SPARSITIES
            )
            return np.unique([*alike], axis=0)[::-1]
        values = PMA_SPARSITIES if self.is_pma else SPARSITIES
        pairs = product(*(values if fixed is None else (fixed,) for fixed in (x, y)))
        return np.array(sorted(pairs, key=lambda pair: -pair[0] * pair[1]))

    @property
    def first_pass(self) -> Ints:
        """The sparsities that are tried at every guidance. The rest are tried at the best one."""
        x, y = self.sparsity.T
        if len(self.guidance) == 1 or self.analysis.tunes_exactly or len(x) <= len(SPARSITIES):
            return np.arange(len(x))
        return np.flatnonzero((x == y) & (x > SPARSITIES[-1]))

    @property
    def shrinkage(self) -> float:
        if self.analysis.as_published or self.is_pma:
            return 0.0
        stated = self.analysis[SHRINKAGE]
        return _DEFAULT_SHRINKAGE if stated is None else stated

    @property
    def tuned(self) -> bool:
        return len(self.guidance) * len(self.sparsity) > 1

    @property
    def may_be_rough(self) -> bool:
        """Whether single precision can meet a loose tolerance, which takes some penalty."""
        return bool(self.sparsity.min() >= 0.01)

    @property
    def for_permutations(self) -> "Grid":
        return replace(self, coarse=self.tuned and not (self.is_pma or self.analysis.tunes_exactly))
