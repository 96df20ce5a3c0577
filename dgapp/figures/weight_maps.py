"""The ways in which a result's weights can be laid on a brain."""

import math
from dataclasses import dataclass

from dgapp.atlases.atlas import ATLASES, Atlas
from dgapp.core.cohort import Region
from dgapp.core.result import Result


@dataclass(frozen=True)
class WeightMap:
    """The selected regions of one atlas, largest weight first."""

    title: str
    atlas: Atlas
    values: dict[Region, float]
    signed: bool

    @property
    def quantity(self) -> str:
        return "Weight" if self.signed else "Combined weight"

    @property
    def largest(self) -> float:
        return max(map(abs, self.values.values()), default=1.0)

    def top(self, count: int | None) -> "WeightMap":
        values = dict(list(self.values.items())[:count])
        return WeightMap(self.title, self.atlas, values, self.signed)


def weight_maps(result: Result) -> list[WeightMap]:
    """For each atlas in use: all its blocks together, then each alone."""
    found: dict[str, dict[str, list[tuple[Region, float]]]] = {}
    for block, weights in zip(
        result.cohort.blocks, result.chosen.refit.comparable_weights, strict=True
    ):
        for feature, weight in zip(block.features, weights.tolist(), strict=True):
            if region := feature.region:
                pairs = found.setdefault(region.atlas, {}).setdefault(block.name, [])
                pairs.append((region, weight))

    maps = []
    for key, blocks in found.items():
        atlas = ATLASES[key]
        together = [("All blocks", [pair for pairs in blocks.values() for pair in pairs])]
        for title, pairs in [*together * (len(blocks) > 1), *blocks.items()]:
            maps.append(_map(f"{title} ({atlas.title})" if len(found) > 1 else title, atlas, pairs))
    return maps


def _map(title: str, atlas: Atlas, pairs: list[tuple[Region, float]]) -> WeightMap:
    by_region: dict[Region, list[float]] = {}
    for region, weight in pairs:
        by_region.setdefault(region, []).append(weight)
    # Atrophy and amyloid have opposite signs, so several weights combine as a length.
    signed = all(len(weights) == 1 for weights in by_region.values())
    values = {r: w[0] if signed else math.hypot(*w) for r, w in by_region.items() if any(w)}
    ordered = dict(sorted(values.items(), key=lambda item: (-abs(item[1]), item[0].name)))
    return WeightMap(title, atlas, ordered, signed)
