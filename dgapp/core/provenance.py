"""How a cohort came out of its files."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class FlowStep:
    reason: str
    lost: int
    kept: int


@dataclass(frozen=True)
class LeftOut:
    id: str
    reason: str


@dataclass(frozen=True)
class JoinedTable:
    role: str
    file: Path
    visit: str
    people: int
    matched: int  # those who are also in the table of diagnoses
    checksum: str


@dataclass(frozen=True)
class CodePage:
    """How a text file that is not Unicode was read."""

    file: Path
    encoding: str
    stated: bool  # by the study, and not assumed from the computer's settings


@dataclass(frozen=True)
class Interval:
    """The days between two kinds of data, whichever came first, among people with both dates."""

    first: str
    second: str
    people: int
    median: float
    longest: float
    over_a_year: int


@dataclass(frozen=True)
class AlleleCounts:
    group: str
    copies: tuple[int, ...]  # people with none, one and two
    missing: int
    frequency: float
    hardy_weinberg_p: float  # NaN where the test does not apply

    @property
    def call_rate(self) -> float:
        return sum(self.copies) / (sum(self.copies) + self.missing)


@dataclass(frozen=True)
class Genotyping:
    """Counts for each diagnosis, then for everyone in the genotype file."""

    variant: str
    allele: str
    counts: tuple[AlleleCounts, ...]
    alleles: tuple[str, ...] = ()  # all that the variant has
