"""What an analysis found. Arrays of metrics have a value for each outer fold."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort, Feature, Side
from dgapp.core.evidence import Evidence
from dgapp.core.methods import Method
from dgapp.core.monitor import Curve
from dgapp.core.notice import Notice
from dgapp.core.preprocessor import Preprocessor
from dgapp.core.ranking import Ranked, rank_regions
from dgapp.core.study import Analysis


@dataclass(frozen=True, eq=False)
class Tuning:
    """Mean inner-fold scores, guidance by sparsity, with the axes on the scale of the final fit."""

    guidance: Floats
    sparsity: Floats
    scores: Floats
    chosen: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Link:
    """How two scores go together: a prediction and its target, or two canonical variables."""

    r: Floats
    r_within_diagnosis: Floats
    train_r: Floats
    p_value: float
    p_value_within_diagnosis: float


@dataclass(frozen=True, eq=False)
class Performance(Link):
    """How one prediction did. `held_out` has a value for each participant."""

    name: str
    held_out: Floats
    rmse: Floats
    r2: Floats
    train_rmse: Floats


@dataclass(frozen=True, eq=False)
class Roc:
    """How well one score tells two groups apart in held-out people.

    Each curve is one outer fold's, as (points, 2): false and true positive rates.
    """

    score: str
    groups: tuple[str, str]
    curves: tuple[Floats, ...]

    @property
    def auc(self) -> Floats:
        return np.array([np.trapezoid(curve[:, 1], curve[:, 0]) for curve in self.curves])


@dataclass(frozen=True, eq=False)
class Contrast:
    """How well the canonical variables tell two groups apart: each alone, and both in an SVM."""

    groups: tuple[str, str]
    rocs: tuple[Roc, Roc]
    accuracy: Floats
    balanced_accuracy: Floats
    train_accuracy: Floats

    @property
    def auc_x(self) -> Floats:
        return self.rocs[0].auc

    @property
    def auc_y(self) -> Floats:
        return self.rocs[1].auc


@dataclass(frozen=True)
class Explained:
    """In-sample R² of the target on some of a block's features; None if they are too many."""

    block: str
    subset: str
    features: int
    r2: float | None
    adjusted_r2: float | None


@dataclass(frozen=True, eq=False)
class Solve:
    """One regression problem, at the settings that were chosen for it."""

    blocks: tuple[str, ...]
    sparsity: float
    guidance: float
    lambda1: float
    lambda2: float
    converged: bool
    curve: Curve
    tuning: Tuning | None


@dataclass(frozen=True, eq=False)
class RegressionModel:
    """A method fitted to one training set. It has one solve, or one per block for SM and DGSM."""

    weights: tuple[Floats, ...]  # per block, on the z-scored scale, before any rescaling
    loadings: tuple[Floats, ...]  # each feature's correlation with the prediction, in training
    intercept: float
    slopes: Floats  # per predictor: one for each block, or a single one for CM and DGCM
    blend: Floats  # the predictors' shares in W-All
    solves: tuple[Solve, ...]

    @property
    def converged(self) -> bool:
        return all(solve.converged for solve in self.solves)

    @property
    def curves(self) -> list[Curve]:
        return [solve.curve for solve in self.solves]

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
class CanonicalModel:
    """A method fitted to one training set. Each setting is a pair, for X and for Y."""

    weights: tuple[Floats, ...]  # per block, giving scores of unit variance in training
    loadings: tuple[Floats, ...]  # each feature's correlation with its side's score, in training
    scores: Floats  # Xu and Yv for everyone, whether trained on or held out
    sparsity: Floats
    guidance: Floats
    shrinkage: float
    lambdas: Floats | None  # the DSCCA paper's; none for PMA or an empty model
    converged: bool
    curve: Curve
    tuning: Tuning | None

    @property
    def curves(self) -> list[Curve]:
        return [self.curve]

    @property
    def comparable_weights(self) -> tuple[Floats, ...]:
        return self.weights

    def sign_towards(self, other: "CanonicalModel") -> int:
        """A canonical pair has no sign of its own: this one makes it comparable with another."""
        return -1 if np.sum(self.scores * other.scores) < 0 else 1


M = TypeVar("M", RegressionModel, CanonicalModel)


@dataclass(frozen=True, eq=False)
class Outcome(Generic[M]):
    """One method's models."""

    method: Method
    refit: M
    fold_models: tuple[M, ...]

    @property
    def converged(self) -> bool:
        return self.refit.converged and all(model.converged for model in self.fold_models)


@dataclass(frozen=True, eq=False)
class RegressionOutcome(Outcome[RegressionModel]):
    overall: Performance  # A-All where there is more than one predictor
    weighted: Performance | None  # W-All
    per_block: tuple[Performance, ...]


@dataclass(frozen=True, eq=False)
class CanonicalOutcome(Outcome[CanonicalModel]):
    overall: Link
    held_out: Floats  # Xu and Yv for each participant
    contrasts: tuple[Contrast, ...]

    def over_pairs(self, metric: str) -> Floats | None:
        """A `Contrast` metric's mean over the pairs of groups, if there are any."""
        values = [getattr(contrast, metric) for contrast in self.contrasts]
        return np.mean(values, axis=0) if values else None

    @property
    def separates(self) -> bool:
        """Whether a score's held-out AUC is 0.6 or more, and two standard errors above chance."""
        aucs = [auc for name in ("auc_x", "auc_y") if (auc := self.over_pairs(name)) is not None]
        return any(a.mean() >= max(0.6, 0.5 + 2 * a.std(ddof=1) / len(a) ** 0.5) for a in aucs)


T = TypeVar("T", RegressionOutcome, CanonicalOutcome)


@dataclass(frozen=True, eq=False)
class _Result(Generic[T]):
    title: str
    analysis: Analysis
    cohort: Cohort
    folds: Ints  # each participant's outer fold, from 0
    preprocessors: tuple[tuple[Preprocessor, ...], ...]  # by block: each fold's, then the refit's
    methods: tuple[T, ...]
    flawless: Link  # of a score with itself: its p-values are about the smallest within reach
    notices: tuple[Notice, ...]
    versions: dict[str, str]  # of the software that computed it
    evidence: Evidence = field(default_factory=Evidence, kw_only=True)
    seconds_per_fold: float = field(default=0, kw_only=True)  # for the chosen method

    @property
    def chosen(self) -> T:
        return self.outcome(self.analysis.method)

    def outcome(self, method: str) -> T:
        return next(each for each in self.methods if each.method.key == method)

    @property
    def partial(self) -> bool:
        """Whether each r is a partial correlation, given the covariates."""
        return bool(self.cohort.set_aside) and not self.analysis.as_published


@dataclass(frozen=True, eq=False)
class RegressionResult(_Result[RegressionOutcome]):
    mean_only: Performance
    explained: tuple[Explained, ...]
    rocs: tuple[Roc, ...]  # of the chosen method's prediction

    @cached_property
    def selected(self) -> list[Ranked]:
        """What the chosen method's refit kept, largest weight first."""
        return rank_regions(self.cohort.blocks, self.chosen.refit.comparable_weights)

    @cached_property
    def folds_selecting(self) -> Counter[str]:
        """For each feature key, how many outer folds' models kept it."""
        models = self.chosen.fold_models
        return Counter(r.key for m in models for r in rank_regions(self.cohort.blocks, m.weights))


@dataclass(frozen=True)
class Marker:
    """A feature with its weight in the refit, and the number of outer folds that selected it."""

    block: str
    feature: Feature
    weight: float
    folds: int


@dataclass(frozen=True, eq=False)
class CanonicalResult(_Result[CanonicalOutcome]):
    def markers(self, side: Side) -> list[Marker]:
        """All of a side's features, largest weight first."""
        chosen, markers = self.chosen, []
        for b, block in enumerate(self.cohort.blocks):
            if block.side == side:
                folds = np.count_nonzero([model.weights[b] for model in chosen.fold_models], axis=0)
                rows = zip(
                    block.features, chosen.refit.weights[b].tolist(), folds.tolist(), strict=True
                )
                markers += [Marker(block.name, *row) for row in rows]
        return sorted(markers, key=lambda marker: -abs(marker.weight))


Result = RegressionResult | CanonicalResult
