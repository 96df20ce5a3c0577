"""The list of the kinds of evidence, in the report's order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dgapp.core.executor import Executor
from dgapp.core.monitor import Monitor
from dgapp.core.settings import Analysis
from dgapp.crossval.model import Result
from dgapp.evidence.chain import Chain
from dgapp.evidence.control import Control
from dgapp.evidence.kind import Evidence
from dgapp.evidence.permutation import Permutations
from dgapp.evidence.repeats import Repeats
from dgapp.evidence.sites import Sites
from dgapp.evidence.stability import Stability

EVIDENCE: tuple[Evidence[Any], ...] = (
    Permutations(),
    Stability(),
    Chain(),
    Repeats(),
    Sites(),
    Control(),
)


def evidence_in(result: Result) -> Iterator[tuple[Evidence[Any], Any]]:
    """Yield each kind that the result has, with what it found."""
    return ((kind, result.evidence[kind.key]) for kind in EVIDENCE if kind.key in result.evidence)


def gather(result: Result, wanted: Analysis, monitor: Monitor, executor: Executor) -> Result:
    """Return the result with the evidence that `wanted` asks for. What it has already is kept."""
    had, result, found = result.analysis, replace(result, analysis=wanted), {}
    for kind in EVIDENCE:
        cohort, setting = result.cohort, kind.setting
        if kind.is_wanted(wanted) and kind.applies(result.model) and not kind.obstacle(cohort):
            same = setting is None or had[setting] == wanted[setting]
            earlier = kind.found_in(result) if same else None
            found[kind.key] = earlier or kind.compute(result, monitor, executor)
    return replace(result, evidence=found)
