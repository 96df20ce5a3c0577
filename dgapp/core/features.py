"""A result, feature by feature: what the table lists and the brain shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.regions import Region
from dgapp.core.result import CanonicalModel, CanonicalResult, Result

FINAL, MEAN = -2, -1  # the refit on everyone, and the mean of the folds, which count from 0


class Quantity(Enum):
    WEIGHT = "Weight"
    LOADING = "Loading"
    FREQUENCY = "Selection frequency"
    STABILITY = "Stability"

    def combine(self, values: Sequence[float]) -> float:
        """One region's values in several blocks.

        Atrophy and amyloid have opposite signs, so weights combine as a length.
        """
        if self is Quantity.WEIGHT and len(values) > 1:
            return math.hypot(*values)
        return max(values, key=abs)

    def name_for(self, combined: bool) -> str:
        names = {Quantity.WEIGHT: "Combined weight", Quantity.LOADING: "Strongest loading"}
        return names.get(self, self.value) if combined else self.value

    def is_signed(self, combined: bool) -> bool:
        return self is Quantity.LOADING or (self is Quantity.WEIGHT and not combined)


@dataclass(frozen=True)
class Shown:
    quantity: Quantity = Quantity.WEIGHT
    block: int | None = None  # all of them
    model: int = FINAL

    def describe(self, result: Result) -> str:
        """Such as 'FDG, fold 2'."""
        blocks = result.cohort.blocks
        block = "All blocks" if self.block is None and len(blocks) > 1 else ""
        model = {FINAL: "final model", MEAN: "mean of the folds"}.get(self.model)
        if self.quantity is Quantity.FREQUENCY:
            model = f"all {len(result.chosen.fold_models)} folds"
        if self.quantity is Quantity.STABILITY:
            model = "half-samples"
        return f"{block or blocks[self.block or 0].name}, {model or f'fold {self.model + 1}'}"


@dataclass(frozen=True)
class Row:
    """A region across blocks in a regression, and otherwise one column of one block."""

    key: str
    label: str
    block: str  # empty if it spans several
    region: Region | None
    places: tuple[tuple[int, int], ...]  # block and column, largest weight first
    weight: float
    loading: float
    loading_in: str  # the block that has this loading
    frequency: float  # the share of outer folds whose model selected it
    stability: float  # the share of half-samples that kept it, or 0 if that was not tested

    def value(self, quantity: Quantity) -> float:
        return getattr(self, quantity.name.lower())


def model_values(result: Result, quantity: Quantity, model: int, method: str = "") -> list[Floats]:
    """For each block, of the chosen method or another. Signs follow the chosen final model."""
    outcome = result.outcome(method or result.analysis.method)
    if model == MEAN:
        folds = [model_values(result, quantity, k, method) for k in range(len(outcome.fold_models))]
        return [np.mean(block, axis=0) for block in zip(*folds, strict=True)]
    fitted, sign = outcome.refit if model == FINAL else outcome.fold_models[model], 1
    if isinstance(fitted, CanonicalModel) and isinstance(result, CanonicalResult):
        sign = fitted.sign_towards(result.chosen.refit)
    values = fitted.loadings if quantity is Quantity.LOADING else fitted.comparable_weights
    return [sign * block for block in values]


def feature_rows(result: Result, shown: Shown) -> list[Row]:
    """Every feature of the shown blocks, the largest in the shown quantity first."""
    chosen, blocks = result.chosen, result.cohort.blocks
    weights, loadings = (
        [block.tolist() for block in model_values(result, quantity, shown.model)]
        for quantity in (Quantity.WEIGHT, Quantity.LOADING)
    )
    # A bit for each fold that selected the feature.
    selecting = [
        sum((m.weights[b] != 0) << k for k, m in enumerate(chosen.fold_models)).tolist()  # type: ignore[attr-defined]
        for b in range(len(blocks))
    ]
    places: dict[str, list[tuple[int, int]]] = {}
    for b, block in enumerate(blocks):
        if shown.block in (None, b):
            for j, feature in enumerate(block.features):
                key = f"{b}/{feature.key}" if block.side else feature.key
                places.setdefault(key, []).append((b, j))
    rows, stable = [], result.evidence.stability
    for key, own in places.items():
        own.sort(key=lambda place: -abs(weights[place[0]][place[1]]))
        block = blocks[own[0][0]]
        feature, folds = block.features[own[0][1]], 0
        for b, j in own:
            folds |= selecting[b][j]
        strongest = max(own, key=lambda place: abs(loadings[place[0]][place[1]]))
        rows.append(
            Row(
                key,
                feature.label,
                block.name if len(own) == 1 else "",
                feature.region,
                tuple(own),
                Quantity.WEIGHT.combine([weights[b][j] for b, j in own]),
                loadings[strongest[0]][strongest[1]],
                blocks[strongest[0]].name,
                folds.bit_count() / len(chosen.fold_models),
                float(stable.shares[own[0][0]][own[0][1]]) if stable else 0,
            )
        )
    if is_combined(rows):  # then a feature of a single block shows its size alone too
        rows = [replace(row, weight=abs(row.weight)) for row in rows]
    return sorted(
        rows, key=lambda row: (-abs(row.value(shown.quantity)), -abs(row.weight), row.key)
    )


def is_combined(rows: Sequence[Row]) -> bool:
    return any(len(row.places) > 1 for row in rows)


def row_names(rows: Sequence[Row]) -> list[str]:
    """With their blocks, where the rows come from several."""
    several = len({row.block for row in rows} - {""}) > 1 and not is_combined(rows)
    return [f"{row.label} ({row.block})" if several else row.label for row in rows]
