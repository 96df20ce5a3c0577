"""What the user asked for: which files, which columns, which analysis.

The fields are the keys of the study file.
"""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from dgapp.core.cohort import SIDES, Side
from dgapp.core.methods import METHODS
from dgapp.core.sources import BlockSource, Participants, Section, Target

# W-All searches a simplex grid, whose size grows steeply with the number of blocks.
MAX_BLOCKS = 12
MAX_GUIDANCE = 100_000
MAX_SEED = 2**31 - 1
MAX_PERMUTATIONS = 99_999
MAX_REPEATS = 100
EVIDENCE_KEYS = ("permutations", "stability", "repeats", "leave_sites_out")
DEFAULT_ALPHA = 0.5
DEFAULT_SHRINKAGE = 0.1

_REPLACES: dict[object, tuple[str, ...]] = {
    "max_regions": ("sparsity",),
    "sparsity": ("max_regions",),
    "guidance": ("alpha", "beta1", "beta2"),
    "beta1": ("guidance",),
    "as published": ("max_regions", "shrinkage"),
}


class Analysis(Section):
    method: str
    seed: int = Field(default=0, ge=0, le=MAX_SEED, strict=True)
    sparsity: float | None = Field(default=None, ge=0, le=1, strict=True)
    guidance: float | None = Field(default=None, ge=0, le=MAX_GUIDANCE, strict=True)
    max_regions: int | None = Field(default=None, ge=1, strict=True)
    sparsity_y: float | None = Field(default=None, ge=0, le=1, strict=True)
    shrinkage: float | None = Field(default=None, ge=0, lt=1, strict=True)
    alpha: float | None = Field(default=None, ge=0, le=1, strict=True)
    beta1: float | None = Field(default=None, ge=0, le=1_000, strict=True)
    beta2: float | None = Field(default=None, ge=0, le=1_000, strict=True)
    compare: bool = False
    protocol: Literal["default", "as published"] = "default"
    permutations: int = Field(default=0, ge=0, le=MAX_PERMUTATIONS, strict=True)
    stability: int = Field(default=0, ge=0, le=10_000, strict=True)
    repeats: int = Field(default=1, ge=1, le=MAX_REPEATS, strict=True)
    leave_sites_out: bool = False

    @field_validator("method")
    @classmethod
    def _known_method(cls, method: str) -> str:
        if method.lower() not in METHODS:
            raise ValueError(f"it must be one of {', '.join(METHODS)}")
        return method.lower()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        two_sided = ("sparsity_y", "shrinkage", "alpha", "beta1", "beta2")
        given = {key for key, value in self if value is not None}
        if foreign := sorted(given & set(("max_regions",) if self.canonical else two_sided)):
            raise ValueError(f"{foreign[0]} is not a setting of {self.method}")
        if self.sparsity == 0 and not self.canonical:
            raise ValueError("the sparsity of a regression must be greater than 0")
        for first, second in (("max_regions", "sparsity"), ("beta1", "guidance")):
            if {first, second} <= given:
                raise ValueError(f"{first} decides the {second}, so give only one of them")
        if given & {"alpha", "beta2"} and self.beta1 is None:
            raise ValueError("alpha and beta2 need beta1")
        if self.as_published and (self.max_regions or self.shrinkage):
            raise ValueError("max_regions and shrinkage are no part of the published protocol")
        return self

    def with_setting(self, key: str, value: object) -> "Analysis":
        """With one setting changed, and without those that it replaces or that need it."""
        dropped: tuple[str, ...]
        if value is None:
            dropped = ("alpha", "beta2") if key == "beta1" else ()
        else:
            dropped = _REPLACES.get(value if key == "protocol" else key, ())
        return Analysis.model_validate(self.model_dump() | dict.fromkeys(dropped) | {key: value})

    @property
    def without_evidence(self) -> "Analysis":
        """The settings that decide the model and its held-out performance."""
        return self.changed(**{key: Analysis.model_fields[key].default for key in EVIDENCE_KEYS})

    @property
    def canonical(self) -> bool:
        return METHODS[self.method].canonical

    @property
    def fixed_sparsity(self) -> bool:
        return self.sparsity is not None or self.sparsity_y is not None

    @property
    def fixed_guidance(self) -> bool:
        return self.guidance is not None or self.beta1 is not None

    @property
    def as_published(self) -> bool:
        return self.protocol == "as published"


class Study(Section):
    title: str = ""
    participants: Participants
    target: Target | None = None
    blocks: tuple[BlockSource, ...] = Field(alias="block", min_length=1, max_length=MAX_BLOCKS)
    analysis: Analysis

    @field_validator("blocks")
    @classmethod
    def _distinct_names(cls, blocks: tuple[BlockSource, ...]) -> tuple[BlockSource, ...]:
        if len({block.name.casefold() for block in blocks}) < len(blocks):
            raise ValueError("each block needs a name of its own")
        return blocks

    @model_validator(mode="after")
    def _fits_its_method(self) -> Self:
        method = self.analysis.method
        if not self.analysis.canonical and self.target is None:
            raise ValueError(f"{method} needs a [target]")
        if self.analysis.canonical and set(self.sides) != set(SIDES):
            raise ValueError(f"{method} needs a block on side X and a block on side Y")
        return self

    @property
    def sides(self) -> tuple[Side | None, ...]:
        """Each block's side: unless stated, the first is X and the rest are Y."""
        if not self.analysis.canonical:
            return (None,) * len(self.blocks)
        return tuple(block.side or SIDES[b > 0] for b, block in enumerate(self.blocks))
