"""The list of the kinds of evidence, in the report's order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dgapp.core.executor import Executor
from dgapp.core.monitor import Monitor
from dgapp.core.settings import Analysis
from dgapp.crossval.model import Result
from dgapp.evidence.components.components import Components
from dgapp.evidence.control import Control
from dgapp.evidence.findings.effects import EffectSizes
from dgapp.evidence.findings.questions import QUESTIONS
from dgapp.evidence.kind import Evidence
from dgapp.evidence.mediation import Mediation
from dgapp.evidence.pathways.pathways import Pathways
from dgapp.evidence.permutation import Permutations
from dgapp.evidence.repeats import Repeats
from dgapp.evidence.scan import Scan
from dgapp.evidence.sites import Sites
from dgapp.evidence.stability import Stability
from dgapp.evidence.subgroups import Subgroups

EVIDENCE: tuple[Evidence[Any], ...] = (
    *QUESTIONS,
    EffectSizes(),
    Scan(),
    Components(),
    Pathways(),
    Mediation(),
    Subgroups(),
    Permutations(),
    Stability(),
    Repeats(),
    Sites(),
    Control(),
)


def evidence_in(result: Result) -> Iterator[tuple[Evidence[Any], Any]]:
    """Yield each kind that the result has, with what it found."""
    return ((kind, result.evidence[kind.key]) for kind in EVIDENCE if kind.key in result.evidence)


def gather(result: Result, wanted: Analysis, monitor: Monitor, executor: Executor) -> Result:
    """Return the result with the evidence that `wanted` asks for. What it has already is kept."""
    had, earlier, result = result, result.evidence, replace(result, analysis=wanted, evidence={})
    for kind in EVIDENCE:
        asked = kind.is_wanted(wanted, result.cohort)
        if not asked or not kind.applies(result.model) or kind.obstacle(result):
            continue
        same = kind.setting is None or had.analysis[kind.setting] == wanted[kind.setting]
        same &= all(earlier.get(key) is result.evidence.get(key) for key in kind.follows)
        found = earlier.get(kind.key) if same else None
        # Today's tests of single measures are not mixed with those of an earlier release.
        if found is None and not (kind.among_findings and result.from_first_release):
            found = kind.compute(result, monitor, executor)
        if found is not None:
            result = replace(result, evidence=result.evidence | {kind.key: found})
    return result
