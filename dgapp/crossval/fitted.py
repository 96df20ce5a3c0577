"""A model as fitted to one training set."""

from dataclasses import dataclass
from typing import Any, Self

from dgapp.core.arrays import Floats
from dgapp.core.monitor import Curve
from dgapp.core.names import BlockName
from dgapp.core.records import record


@record("tuning")
class Tuning:
    """Mean inner-fold scores, guidance by sparsity, with the axes on the scale of the final fit."""

    guidance: Floats
    sparsity: Floats
    scores: Floats
    chosen: tuple[int, int]


@record("solve")
class Solve:
    """One optimisation problem, at the settings that were chosen for it."""

    blocks: tuple[BlockName, ...]
    sparsity: tuple[float, ...]  # one value, or one for each side
    guidance: tuple[float, ...]
    lambdas: tuple[float, ...]  # the same in the paper's terms, if it has any
    converged: bool
    curve: Curve
    tuning: Tuning | None


@dataclass(frozen=True, eq=False)
class Fitted:
    """Each family of models has a `record` that extends it."""

    weights: tuple[Floats, ...]  # for each block, on the z-scored scale
    loadings: tuple[Floats, ...]  # each feature's correlation with its score, in training
    solves: tuple[Solve, ...]  # none, if the model has a closed form

    @property
    def converged(self) -> bool:
        return all(solve.converged for solve in self.solves)

    @property
    def empty(self) -> bool:
        return not any(weights.any() for weights in self.weights)

    @property
    def comparable_weights(self) -> tuple[Floats, ...]:
        """The weights to rank and to draw."""
        return self.weights

    @property
    def applied_weights(self) -> tuple[Floats, ...]:
        """How far each prepared feature moves the score."""
        return self.weights

    def sign_towards(self, other: Self) -> int:
        """Return the sign that makes its weights comparable with another fit's."""
        return 1


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model with what it gives for everyone, whether trained on or held out."""

    model: Any  # the family's own `Fitted`
    scores: Floats  # people by scores
    pair: Floats  # people by two: what the held-out r correlates
    pair_within_diagnosis: Floats
