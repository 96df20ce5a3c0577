"""What a kind of evidence must offer."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from dgapp.core.cohort import Cohort
from dgapp.core.executor import Executor
from dgapp.core.monitor import Monitor
from dgapp.core.settings import Analysis, Setting
from dgapp.crossval.model import Model, Result
from dgapp.parts.citations import Citations
from dgapp.parts.content import Content
from dgapp.parts.csv_text import Cell

Finding = TypeVar("Finding")


class Evidence(ABC, Generic[Finding]):
    """A further test of a result. What it finds is a `record`, which the result keeps."""

    key: str  # in the result, and in summary.json
    name: str  # of its view in the window
    question: str  # that it answers, as a reviewer would ask it
    setting: Setting[Any] | None = None  # that asks for it. With none, every run has it.
    action = "Run it"  # on its button
    fewest = 1  # that the window offers, if its setting is a number
    notices: tuple[str, ...] = ()  # the codes of the result's notices that bear on its question
    file_name = ""  # of its table in the folder that `dgapp run` fills, if it has one
    own_tab = False  # or else it is a view of the Evidence tab

    def applies(self, model: Model) -> bool:
        """Return whether it means anything for this model."""
        return True

    def obstacle(self, cohort: Cohort) -> str:
        """Return what the study still lacks for it, and how to add that."""
        return ""

    def is_wanted(self, analysis: Analysis) -> bool:
        return self.setting is None or self.setting.key in analysis.evidence

    def check(self, cohort: Cohort, analysis: Analysis) -> None:
        """Raise `InputError` if it is asked for and cannot be had."""

    def cost(self, result: Result, value: int) -> float:
        """Return the work at this value of its setting, in fits of an outer fold."""
        return 0

    @abstractmethod
    def compute(self, result: Result, monitor: Monitor, executor: Executor) -> Finding: ...

    def found_in(self, result: Result) -> Finding | None:
        return result.evidence.get(self.key)

    @abstractmethod
    def content(self, result: Result, found: Finding) -> Iterator[Content]:
        """Yield its part of the report."""

    def views(self, result: Result, found: Finding) -> dict[str, Content]:
        """Return the views of its `own_tab`, by name."""
        return {}

    @abstractmethod
    def describe(self, result: Result, found: Finding, cite: Citations) -> str:
        """Return its sentences for the methods text."""

    def headline(self, found: Finding) -> str:
        """Return what it adds to the finding."""
        return ""

    def summary(self, result: Result, found: Finding) -> object:
        """Return its value in summary.json, or None for none."""
        return None

    def file_rows(self, found: Finding) -> list[list[Cell]]:
        """Return the table for its `file_name`, under a row of column names."""
        return []
