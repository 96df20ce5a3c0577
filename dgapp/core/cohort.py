"""The joined and checked data: one row per participant, in every array."""

from dataclasses import dataclass

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.notice import Notice

# Simulated data says so in its IDs, so that the label survives saving and importing the files.
SIMULATED_PREFIX = "simulated-"


@dataclass(frozen=True)
class Region:
    atlas: str
    index: int
    name: str
    label: str


@dataclass(frozen=True)
class Feature:
    """A column of a block. Features with the same `key` are one region in different blocks."""

    name: str
    key: str
    region: Region | None = None

    @property
    def label(self) -> str:
        return self.region.label if self.region else self.name


@dataclass(frozen=True, eq=False)
class Covariate:
    """A number for each participant or, with `levels`, an index into them."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()

    @property
    def design(self) -> Floats:
        """Its columns in a regression. Every level gets one, so that none is a reference."""
        column = self.values[:, None]
        return (column == np.arange(len(self.levels))).astype(float) if self.levels else column


@dataclass(frozen=True, eq=False)
class Block:
    """One kind of measure. `values` is participants by features, with NaN where one is missing."""

    name: str
    features: tuple[Feature, ...]
    values: Floats
    covariates: tuple[str, ...] = ()


@dataclass(frozen=True)
class FlowStep:
    reason: str
    lost: int
    kept: int


@dataclass(frozen=True, eq=False)
class Cohort:
    ids: tuple[str, ...]
    groups: tuple[str, ...]
    diagnosis: Ints
    target_name: str
    target: Floats
    blocks: tuple[Block, ...]
    covariates: tuple[Covariate, ...] = ()
    flow: tuple[FlowStep, ...] = ()
    notices: tuple[Notice, ...] = ()

    def __post_init__(self) -> None:
        columns: tuple[Block | Covariate, ...] = (*self.blocks, *self.covariates)
        for array in (self.diagnosis, self.target, *(column.values for column in columns)):
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def simulated(self) -> bool:
        return any(person.startswith(SIMULATED_PREFIX) for person in self.ids)

    @property
    def group_sizes(self) -> Ints:
        return np.bincount(self.diagnosis, minlength=len(self.groups))

    def design(self, block: Block | None = None) -> Floats:
        """The covariates of one block, or all of them, as the columns of a regression."""
        used = (c for c in self.covariates if block is None or c.name in block.covariates)
        return np.hstack([np.empty((len(self), 0)), *(covariate.design for covariate in used)])
