"""How a cohort came out of its files."""

from pathlib import Path

from dgapp.core.records import record


@record("flow step", eq=True)
class FlowStep:
    reason: str
    lost: int
    kept: int


@record("left out", eq=True)
class LeftOut:
    id: str
    reason: str


@record("joined table", eq=True)
class JoinedTable:
    role: str
    file: Path
    visit: str
    people: int
    matched: int  # those who are also in the table of diagnoses
    checksum: str


@record("code page", eq=True)
class CodePage:
    """How a text file that is not Unicode was read."""

    file: Path
    encoding: str
    stated: bool  # by the study, and not assumed from the computer's settings


@record("interval", eq=True)
class Interval:
    """The days between two kinds of data, whichever came first, among people with both dates."""

    first: str
    second: str
    people: int
    median: float
    longest: float
    over_a_year: int


@record("allele counts", eq=True)
class AlleleCounts:
    group: str
    copies: tuple[int, ...]  # people with none, one and two
    missing: int
    frequency: float
    hardy_weinberg_p: float  # NaN where the test does not apply

    @property
    def call_rate(self) -> float:
        return sum(self.copies) / (sum(self.copies) + self.missing)


@record("genotyping", eq=True)
class Genotyping:
    """Counts for each diagnosis, then for everyone in the genotype file."""

    variant: str
    allele: str
    counts: tuple[AlleleCounts, ...]
    alleles: tuple[str, ...] = ()  # all that the variant has
