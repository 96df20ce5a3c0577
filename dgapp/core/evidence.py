"""What a reviewer asks of a result: is it chance, is it stable, is it the scanner, does it hold?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.cohort import Cohort, Feature
from dgapp.core.notice import Notice

STABLE = 0.75  # the share of half-samples from which a feature counts as stable
Verdict = Literal["intermediate", "gene only", "disease only", "neither"]


@dataclass(frozen=True, eq=False)
class Null:
    """The mean held-out r, and what it was in each shuffled cohort."""

    observed: float
    shuffled: Floats

    @property
    def p_value(self) -> float:
        return float(1 + np.sum(self.shuffled >= self.observed - 1e-10)) / (1 + len(self.shuffled))


@dataclass(frozen=True, eq=False)
class Permutation:
    overall: Null
    within_diagnosis: Null | None  # none with one group


@dataclass(frozen=True)
class Pool:
    """The features among which each half-sample kept some: a regression's, or one side's."""

    name: str
    features: int
    kept: int

    @property
    def expected_false(self) -> float:
        """The bound on how many stable features are noise (Meinshausen and Bühlmann 2010)."""
        return self.kept**2 / ((2 * STABLE - 1) * self.features)


@dataclass(frozen=True, eq=False)
class Stability:
    shares: tuple[Floats, ...]  # per block: of the half-samples that kept each feature
    halves: int
    pools: tuple[Pool, ...]


@dataclass(frozen=True)
class Wilks:
    """A multivariate test. `q` is its p-value after Benjamini and Hochberg's correction."""

    lambda_: float
    f: float
    df1: float
    df2: float
    p: float
    q: float


@dataclass(frozen=True)
class ChainLink:
    """Whether one region goes with the target, and with diagnosis given the target."""

    feature: Feature
    people: int
    gene: Wilks
    disease: Wilks
    q_both: float
    verdict: Verdict


@dataclass(frozen=True)
class Trial:
    """Held-out performance on other folds, at one site, or for another target."""

    name: str
    people: int
    r: float  # NaN if there were too few people
    r_within_diagnosis: float


@dataclass(frozen=True, eq=False)
class ControlTrial:
    method: str
    r: Floats  # for each outer fold
    p_value: float


@dataclass(frozen=True, eq=False)
class Evidence:
    chain: tuple[ChainLink, ...] = ()
    control: tuple[ControlTrial, ...] = ()
    permutation: Permutation | None = None
    stability: Stability | None = None
    repeats: tuple[Trial, ...] = ()
    sites: tuple[Trial, ...] = ()


@dataclass(frozen=True, eq=False)
class Replication:
    """A run's final model, applied as it is to another cohort."""

    title: str
    cohort: Cohort
    scores: Floats  # for each person: the prediction, or Xu and Yv
    r: float
    r_interval: tuple[float, float]  # 95%
    r_within_diagnosis: float
    p_value: float
    p_value_within_diagnosis: float
    metrics: dict[str, float]  # rmse and r2, for a regression
    aucs: dict[str, tuple[float, ...]]  # by pair of groups, for each score
    notices: tuple[Notice, ...]
