"""The joined and checked data: one row per participant, in every array."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.notice import Notice
from dgapp.core.provenance import FlowStep, Genotyping, Interval, JoinedTable, LeftOut
from dgapp.core.regions import Parcellation, Region

# Simulated data says so in its IDs, so that the label survives saving and importing the files.
SIMULATED_PREFIX = "simulated-"

# A label or a number that fewer people share could tell of one of them, so no report has it.
FEWEST_DESCRIBED = 3

Side = Literal["X", "Y"]
SIDES: tuple[Side, Side] = ("X", "Y")


@dataclass(frozen=True)
class Feature:
    """A column of a block. Its `key` is unique there, and pairs it with those of other blocks."""

    name: str
    key: str
    label: str
    region: Region | None = None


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
    side: Side | None = None  # for the canonical methods


@dataclass(frozen=True, eq=False)
class Cohort:
    ids: tuple[str, ...]
    groups: tuple[str, ...]
    diagnosis: Ints
    target_name: str
    target: Floats | None  # for the regression methods
    blocks: tuple[Block, ...]
    covariates: tuple[Covariate, ...] = ()
    flow: tuple[FlowStep, ...] = ()
    notices: tuple[Notice, ...] = ()
    own_atlases: tuple[Parcellation, ...] = ()
    # The rest describes the cohort, and has no effect on a result.
    descriptors: tuple[Covariate, ...] = ()  # for the participant table; NaN where one is missing
    left_out: tuple[LeftOut, ...] = ()
    tables: tuple[JoinedTable, ...] = ()
    intervals: tuple[Interval, ...] = ()
    genotyping: Genotyping | None = None

    def __post_init__(self) -> None:
        for array in self._arrays():
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def simulated(self) -> bool:
        return any(person.startswith(SIMULATED_PREFIX) for person in self.ids)

    @cached_property
    def fingerprint(self) -> str:
        """The same for two cohorts only if they would give the same result."""
        blocks = [
            (block.name, block.features, block.covariates, block.side) for block in self.blocks
        ]
        covariates = [(covariate.name, covariate.levels) for covariate in self.covariates]
        names = (self.ids, self.groups, self.target_name, blocks, covariates)
        digest = hashlib.sha256(repr(names).encode())
        for array in self._arrays():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def _arrays(self) -> list[Floats | Ints]:
        columns: tuple[Block | Covariate, ...] = (*self.blocks, *self.covariates)
        target = [] if self.target is None else [self.target]
        return [self.diagnosis, *target, *(column.values for column in columns)]

    @property
    def y(self) -> Floats:
        """The target, where there must be one."""
        assert self.target is not None
        return self.target

    def side_name(self, side: Side) -> str:
        return " + ".join(block.name for block in self.blocks if block.side == side)

    @property
    def group_sizes(self) -> Ints:
        return np.bincount(self.diagnosis, minlength=len(self.groups))

    def design(self, block: Block | None = None) -> Floats:
        """The covariates of one block, or all of them, as the columns of a regression."""
        used = (c for c in self.covariates if block is None or c.name in block.covariates)
        return np.hstack([np.empty((len(self), 0)), *(covariate.design for covariate in used)])
