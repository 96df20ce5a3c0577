"""The ways in which a result's weights can be laid on a brain."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dgapp.atlases.atlas import Atlas, atlases_with
from dgapp.core.regions import Region
from dgapp.core.result import Result


@dataclass(frozen=True)
class WeightMap:
    """The selected regions of one atlas, largest weight first."""

    title: str
    atlas: Atlas
    values: dict[Region, float]
    signed: bool
    common: frozenset[Region] = frozenset()  # selected in every outer fold too

    @property
    def quantity(self) -> str:
        return "Weight" if self.signed else "Combined weight"

    @property
    def largest(self) -> float:
        return max(map(abs, self.values.values()), default=1.0)

    def top(self, count: int | None) -> "WeightMap":
        return replace(self, values=dict(list(self.values.items())[:count]))

    def common_to_all_folds(self) -> "WeightMap":
        return replace(self, values={r: v for r, v in self.values.items() if r in self.common})


class _Weight(NamedTuple):
    region: Region
    value: float
    common: bool


def weight_maps(result: Result) -> list[WeightMap]:
    """For each atlas in use: all its blocks together, then each alone."""
    chosen = result.chosen
    found: dict[str, dict[str, list[_Weight]]] = {}
    for b, block in enumerate(result.cohort.blocks):
        values = chosen.refit.comparable_weights[b].tolist()
        common = np.count_nonzero([m.weights[b] for m in chosen.fold_models], axis=0)
        for feature, value, folds in zip(block.features, values, common, strict=True):
            if region := feature.region:
                weights = found.setdefault(region.atlas, {}).setdefault(block.name, [])
                weights.append(_Weight(region, value, folds == len(chosen.fold_models)))

    maps = []
    for key, blocks in found.items():
        atlas = atlases_with(result.cohort.own_atlases)[key]
        together = [("All blocks", [weight for weights in blocks.values() for weight in weights])]
        for name, weights in [*together * (len(blocks) > 1), *blocks.items()]:
            maps.append(_map(f"{name} ({atlas.title})" if len(found) > 1 else name, atlas, weights))
    return maps


def _map(title: str, atlas: Atlas, weights: list[_Weight]) -> WeightMap:
    by_region: dict[Region, list[float]] = {}
    for weight in weights:
        by_region.setdefault(weight.region, []).append(weight.value)
    # Atrophy and amyloid have opposite signs, so several weights combine as a length.
    signed = all(len(values) == 1 for values in by_region.values())
    values = {r: w[0] if signed else math.hypot(*w) for r, w in by_region.items() if any(w)}
    ordered = dict(sorted(values.items(), key=lambda item: (-abs(item[1]), item[0].name)))
    common = frozenset(weight.region for weight in weights if weight.common)
    return WeightMap(title, atlas, ordered, signed, common)
