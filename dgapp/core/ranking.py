"""Regions in order of their weight."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dgapp.core.arrays import Floats
from dgapp.core.cohort import Block, Feature


@dataclass(frozen=True)
class Ranked:
    """A region, or a feature that is none, with its weight in each block that has it."""

    feature: Feature
    weights: dict[str, float]

    @property
    def key(self) -> str:
        return self.feature.key

    @property
    def size(self) -> float:
        """The length of its weights, which is what the joint penalty acts on."""
        return math.hypot(*self.weights.values())


def rank_regions(blocks: Sequence[Block], weights: Sequence[Floats]) -> list[Ranked]:
    """Those that have any weight, largest first."""
    rows: dict[str, Ranked] = {}
    for block, block_weights in zip(blocks, weights, strict=True):
        for feature, weight in zip(block.features, block_weights.tolist(), strict=True):
            rows.setdefault(feature.key, Ranked(feature, {})).weights[block.name] = weight
    return sorted((row for row in rows.values() if row.size), key=lambda row: (-row.size, row.key))


def weight_text(weight: float, largest: float) -> str:
    """With the decimals that give the largest weight beside it three digits."""
    return f"{weight:z.{max(0, 2 - math.floor(math.log10(largest)))}f}" if weight else "0"
