"""The questions that a study can ask, and a result's findings by whichever it asked."""

from typing import Any

from dgapp.crossval.model import Result
from dgapp.evidence.findings.chain import Chain
from dgapp.evidence.findings.effects import EffectSizes
from dgapp.evidence.findings.finding import Findings, Question
from dgapp.evidence.findings.links import Links

QUESTIONS: tuple[Question[Any], ...] = (Chain(), Links())


def question_of(result: Result) -> Question[Any]:
    return next(question for question in QUESTIONS if question.applies(result.model))


def findings_of(result: Result) -> Findings | None:
    """Return the result's findings. A run of release 0.1.0 has none."""
    found, effects = question_of(result).found_in(result), EffectSizes().found_in(result)
    return question_of(result).findings(result, found, effects) if found and effects else None
