"""What the user asked for: which files, which columns, which analysis.

The fields are the keys of the study file.
"""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from dgapp.core.methods import METHODS

# W-All searches a simplex grid, whose size grows steeply with the number of blocks.
MAX_BLOCKS = 12
MAX_GUIDANCE = 100_000
MAX_SEED = 2**31 - 1

Name = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        validate_by_name=True,
    )


class Source(Section):
    """One or more tables that are joined by participant ID."""

    files: tuple[Path, ...] = Field(min_length=1)
    id: Name | tuple[Name, ...] | None = None
    missing: tuple[str, ...] = ()
    decimal: Literal[".", ","] | None = None

    @model_validator(mode="before")
    @classmethod
    def _one_file(cls, keys: Any) -> Any:
        if isinstance(keys, dict) and "file" in keys:
            if "files" in keys:
                raise ValueError("give either file or files, not both")
            keys = dict(keys)
            keys["files"] = [keys.pop("file")]
        return keys

    @model_validator(mode="after")
    def _one_id_per_file(self) -> Self:
        if len(self.id_columns) != len(self.files):
            raise ValueError("a list of ID columns needs one for each file")
        return self

    @property
    def id_columns(self) -> tuple[str | None, ...]:
        return self.id if isinstance(self.id, tuple) else (self.id,) * len(self.files)


class Participants(Source):
    diagnosis: Name
    groups: tuple[Name, ...] | None = Field(default=None, min_length=1)
    rename: dict[Name, Name] = {}
    covariates: tuple[Name, ...] = ()
    site: Name | None = None
    family: Name | None = None


class Target(Source):
    column: Name


class BlockSource(Source):
    name: Name
    columns: tuple[Name, ...] | None = Field(default=None, min_length=1)
    exclude: tuple[Name, ...] = ()
    covariates: tuple[Name, ...] = ()


class Analysis(Section):
    method: str
    seed: int = Field(default=0, ge=0, le=MAX_SEED, strict=True)
    sparsity: float | None = Field(default=None, gt=0, le=1, strict=True)
    guidance: float | None = Field(default=None, ge=0, le=MAX_GUIDANCE, strict=True)
    max_regions: int | None = Field(default=None, ge=1, strict=True)
    compare: bool = False
    protocol: Literal["default", "as published"] = "default"
    permutations: int = Field(default=0, ge=0, strict=True)

    @field_validator("method")
    @classmethod
    def _known_method(cls, method: str) -> str:
        if method.lower() not in METHODS:
            raise ValueError(f"it must be one of {', '.join(METHODS)}")
        return method.lower()

    @model_validator(mode="after")
    def _cap_needs_tuning(self) -> Self:
        if self.max_regions and self.sparsity:
            raise ValueError("max_regions works by tuning the sparsity, so give only one of them")
        if self.max_regions and self.as_published:
            raise ValueError("max_regions is no part of the published protocol")
        return self

    @property
    def as_published(self) -> bool:
        return self.protocol == "as published"


class Study(Section):
    title: str = ""
    participants: Participants
    target: Target
    blocks: tuple[BlockSource, ...] = Field(alias="block", min_length=1, max_length=MAX_BLOCKS)
    analysis: Analysis

    @field_validator("blocks")
    @classmethod
    def _distinct_names(cls, blocks: tuple[BlockSource, ...]) -> tuple[BlockSource, ...]:
        if len({block.name.casefold() for block in blocks}) < len(blocks):
            raise ValueError("each block needs a name of its own")
        return blocks
