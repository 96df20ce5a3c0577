"""Everything that a project file holds."""

from dataclasses import dataclass

from dgapp.core.cohort import Cohort
from dgapp.core.evidence import Replication
from dgapp.core.network import Network
from dgapp.core.result import Result
from dgapp.core.study import Study

PRIVATE_SECTIONS = ("notes",)  # of the report: they may name people


@dataclass(frozen=True)
class Run:
    name: str
    study: Study
    result: Result
    network: Network | None = None
    replications: tuple[Replication, ...] = ()

    @staticmethod
    def numbered(number: int, study: Study, result: Result) -> "Run":
        return Run(f"Run {number}: {result.chosen.method.label}", study, result)


@dataclass(frozen=True)
class Project:
    """Two are equal if nothing differs that would be saved. Data and results count by identity."""

    study: Study
    cohort: Cohort | None = None  # None if the study's files could not be read
    runs: tuple[Run, ...] = ()  # the newest first
    notes: str = ""
    omitted: tuple[str, ...] = PRIVATE_SECTIONS  # the report's sections that are left out
