"""Everything that a project file holds."""

from dataclasses import dataclass

from dgapp.core.cohort import Cohort
from dgapp.core.network import Network
from dgapp.core.result import Result
from dgapp.core.study import Study


@dataclass(frozen=True)
class Run:
    name: str
    study: Study
    result: Result
    network: Network | None = None


@dataclass(frozen=True)
class Project:
    """Two are equal if nothing differs that would be saved. Data and results count by identity."""

    study: Study
    cohort: Cohort | None = None  # None if the study's files could not be read
    runs: tuple[Run, ...] = ()  # the newest first
    notes: str = ""
    omitted: tuple[str, ...] = ("notes",)  # the report's sections that are left out
