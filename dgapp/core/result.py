"""What an analysis found."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.methods import Method
from dgapp.core.monitor import Curve
from dgapp.core.notice import Notice
from dgapp.core.ranking import Ranked, rank_regions
from dgapp.core.study import Analysis


@dataclass(frozen=True, eq=False)
class Tuning:
    """Mean inner-fold scores, guidance by sparsity, with the axes on the scale of the final fit."""

    guidance: Floats
    sparsity: Floats
    scores: Floats


@dataclass(frozen=True, eq=False)
class Solve:
    """One optimisation problem, at the settings that were chosen for it."""

    blocks: tuple[str, ...]
    sparsity: float
    guidance: float
    lambda1: float
    lambda2: float
    converged: bool
    curve: Curve
    tuning: Tuning | None


@dataclass(frozen=True, eq=False)
class Model:
    """A method fitted to one training set. It has one solve, or one per block for SM and DGSM."""

    weights: tuple[Floats, ...]  # per block, on the z-scored scale, before any rescaling
    intercept: float
    slopes: Floats  # per predictor: one for each block, or a single one for CM and DGCM
    blend: Floats  # the predictors' shares in W-All
    solves: tuple[Solve, ...]

    @property
    def converged(self) -> bool:
        return all(solve.converged for solve in self.solves)

    @property
    def rescaled(self) -> bool:
        """Whether blocks were tuned apart, and so shrunk by amounts that have nothing in common."""
        return len(self.solves) > 1

    @property
    def comparable_weights(self) -> tuple[Floats, ...]:
        """The weights to rank and to draw: times each block's slope, if the model is `rescaled`."""
        if not self.rescaled:
            return self.weights
        return tuple(w * slope for w, slope in zip(self.weights, self.slopes, strict=True))


@dataclass(frozen=True, eq=False)
class Performance:
    """How one prediction did. `held_out` is per participant; the other arrays are per fold."""

    name: str
    held_out: Floats
    r: Floats
    r_within_diagnosis: Floats
    rmse: Floats
    r2: Floats
    train_r: Floats
    train_rmse: Floats
    p_value: float
    p_value_within_diagnosis: float


@dataclass(frozen=True, eq=False)
class MethodResult:
    method: Method
    refit: Model
    fold_models: tuple[Model, ...]
    overall: Performance  # A-All where there is more than one predictor
    weighted: Performance | None  # W-All
    per_block: tuple[Performance, ...]

    @property
    def converged(self) -> bool:
        return all(model.converged for model in (self.refit, *self.fold_models))


@dataclass(frozen=True)
class Explained:
    """In-sample R² of the target on some of a block's features; None if they are too many."""

    block: str
    subset: str
    features: int
    r2: float | None
    adjusted_r2: float | None


@dataclass(frozen=True, eq=False)
class Result:
    title: str
    analysis: Analysis
    cohort: Cohort
    folds: Ints  # each participant's outer fold, from 0
    methods: tuple[MethodResult, ...]
    mean_only: Performance
    flawless: Performance  # of the target itself: its p-values are about the smallest within reach
    explained: tuple[Explained, ...]
    notices: tuple[Notice, ...]

    @property
    def chosen(self) -> MethodResult:
        return next(m for m in self.methods if m.method.key == self.analysis.method)

    @cached_property
    def selected(self) -> list[Ranked]:
        """What the chosen method's refit kept, largest weight first."""
        return rank_regions(self.cohort.blocks, self.chosen.refit.comparable_weights)

    @cached_property
    def folds_selecting(self) -> Counter[str]:
        """For each feature key, how many outer folds' models kept it."""
        models = self.chosen.fold_models
        return Counter(r.key for m in models for r in rank_regions(self.cohort.blocks, m.weights))

    @property
    def partial(self) -> bool:
        """Whether each r is a partial correlation, given the covariates."""
        return bool(self.cohort.covariates) and not self.analysis.as_published
