"""The settings that tuning chooses among, for the two sides."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.methods import METHODS, Method
from dgapp.core.notice import InputError
from dgapp.core.study import DEFAULT_ALPHA, DEFAULT_SHRINKAGE, Analysis

GUIDANCE = (0.0, 3.0, 10.0, 30.0, 100.0)
SPARSITY = (0.4, 0.2, 0.1, 0.05)
PMA_SPARSITY = (0.9, 0.8, 0.7, 0.5, 0.3)  # one minus the penalties of R's PMA package


def guidance_from_paper(analysis: Analysis, n: int) -> Floats:
    """The guidance of X and Y that the paper's alpha and betas amount to, with gamma = 1.

    As L_w + L_b = nI - 11', the quadratic of its Eq. 5 is (1 - β(1 - α)n) X'X + β X'L_w X.
    """
    alpha = DEFAULT_ALPHA if analysis.alpha is None else analysis.alpha
    betas = np.array([analysis.beta1, analysis.beta1 if analysis.beta2 is None else analysis.beta2])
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
    method: Method
    people: int  # in the whole cohort, so that β means the same in every fold

    @property
    def guidance(self) -> Floats:
        analysis = self.analysis
        if not self.method.guided:
            return np.zeros((1, 2))
        if analysis.beta1 is not None:
            return guidance_from_paper(analysis, self.people)[None]
        values = GUIDANCE if analysis.guidance is None else (analysis.guidance,)
        return np.array([(value, value) for value in values])

    @property
    def sparsity(self) -> Floats:
        x = self.analysis.sparsity
        y = x if self.analysis.sparsity_y is None else self.analysis.sparsity_y
        # PMA's sparsity is on another scale, so a value fixed for one does not carry to the other.
        if self.method.is_pma != METHODS[self.analysis.method].is_pma:
            x = y = None
        values = PMA_SPARSITY if self.method.is_pma else SPARSITY
        pairs = product(*(values if fixed is None else (fixed,) for fixed in (x, y)))
        return np.array(sorted(pairs, key=lambda pair: -pair[0] * pair[1]))

    @property
    def shrinkage(self) -> float:
        if self.analysis.as_published or self.method.is_pma:
            return 0.0
        return DEFAULT_SHRINKAGE if self.analysis.shrinkage is None else self.analysis.shrinkage

    @property
    def tuned(self) -> bool:
        return len(self.guidance) * len(self.sparsity) > 1
