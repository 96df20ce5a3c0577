"""What was found, how strong it is and how sure, in plain words."""

from typing import NamedTuple

from dgapp.core.cohort import SIMULATED
from dgapp.core.notice import listing, sentences
from dgapp.crossval.model import Result
from dgapp.crossval.scores import LEVEL
from dgapp.evidence.catalogue import evidence_in
from dgapp.evidence.findings.finding import Findings
from dgapp.evidence.findings.questions import findings_of
from dgapp.parts.tables import p_equals

MOST_OF_IT, PART_OF_IT = 0.8, 0.5  # r within diagnosis, as a share of r overall


class Headline(NamedTuple):
    findings: str  # after anything that they must not be read without
    model: str  # how well it does in held-out people
    details: str


def headline(result: Result) -> str:
    return sentences(*headline_parts(result))


def headline_parts(result: Result, claim: str = "", held_out: str = "") -> Headline:
    """A report has its own words for the findings' sentence, `claim`, and for the model's."""
    cautions = {
        SIMULATED: result.cohort.simulated,
        f"Component {result.component}.": result.component > 1,
        "The solver did not converge, so do not rely on this result.": not result.chosen.converged,
        "The published protocol can show links that are not there.": result.analysis.as_published,
    }
    before = (caution for caution, applies in cautions.items() if applies)
    kinds = sorted(evidence_in(result), key=lambda each: not each[0].among_findings)
    said = [(kind.has_own_section, kind.headline(result, found)) for kind, found in kinds]
    findings = findings_of(result)
    held_out = held_out or held_out_sentence(result, findings)
    model = sentences(held_out, *(text for own, text in said if not own))
    details = sentences(
        result.model.headline(result), _limits(result), *(text for own, text in said if own)
    )
    if findings is None:
        return Headline(sentences(*before, model), "", details)
    return Headline(
        sentences(*before, claim or findings.sentence, _contrast(findings)), model, details
    )


def _contrast(findings: Findings) -> str:
    """Return a sentence for when the tests of single measures and that of the model disagree."""
    predicts, noun = findings.result.chosen.overall.found, findings.noun
    if findings.any_pass and not predicts and findings.result.component == 1:
        return f"Single {noun}s pass their tests, but the model was not shown to predict."
    if predicts and not findings.any_pass:
        return (
            f"The model as a whole predicts, but no single {noun} passes its test against "
            f"{findings.partner}."
        )
    return ""


def held_out_sentence(result: Result, findings: Findings | None) -> str:
    cohort, overall, (low, high) = result.cohort, result.chosen.overall, result.r_interval
    pair = result.model.subject(cohort)
    r, within = overall.r.mean(), overall.r_within_diagnosis.mean()
    evidence = (
        f"held-out {result.r_name} = {r:z.2f}, 95% CI {low:z.2f} to {high:z.2f}, "
        f"{p_equals(overall.p_value)}"
    )
    evidence_within = f"r = {within:z.2f}, {p_equals(overall.p_value_within_diagnosis)}"

    if result.component > 1:
        given = "Given the earlier components, a further link"
        if not overall.found:
            return f"{given} between {pair} was not confirmed ({evidence})."
        return f"{given} was found between {pair} ({evidence})."
    if all(model.empty for model in result.chosen.fold_models):
        return f"The sparsity removes every measure, so no link between {pair} could be tested."
    if not overall.found:
        if result.perfect_link.p_value > LEVEL:
            return (
                f"There are too few people, or too few who differ, to test for a link between "
                f"{pair} ({evidence}): even a flawless one would not have been significant."
            )
        if r >= 0.3:
            return (
                f"A link between {pair} could not be confirmed ({evidence}): with this few people "
                "in each fold, the test cannot tell it from chance."
            )
        if findings and findings.any_pass:
            return f"The model could not confirm a link between {pair} ({evidence})."
        return f"No link was found between {pair} ({evidence})."
    strength = "weak" if r < 0.3 else "moderate" if r < 0.5 else "strong"
    text = f"A {strength} link was found between {pair} ({evidence})"
    if len(cohort.groups) == 1:
        return f"{text}."
    if overall.found_within_diagnosis:
        return f"{text}, and it holds among people with the same diagnosis ({evidence_within})."
    if result.perfect_link.p_value_within_diagnosis > LEVEL:
        return (
            f"{text}, but there are too few people to test whether it holds among those with the "
            f"same diagnosis ({evidence_within})."
        )
    # A test that misses significance does not show that the link has gone.
    if within >= MOST_OF_IT * r:
        return (
            f"{text}. Among people with the same diagnosis it is about as strong or stronger, but "
            f"that falls short of significance ({evidence_within})."
        )
    if within >= PART_OF_IT * r:
        return (
            f"{text}. Among people with the same diagnosis it is weaker, and could not be "
            f"confirmed ({evidence_within})."
        )
    return (
        f"{text}, but it may only reflect that both differ by diagnosis: no further link was found "
        f"among people with the same diagnosis ({evidence_within})."
    )


def _limits(result: Result) -> str:
    """Return the settings that shaped the result, and that a reader would not assume."""
    model = result.model
    tunable = ("sparsity", "guidance") if model.guided else ("sparsity",)
    fixed = listing(what for what in tunable if model.fixed(result.analysis, what))
    empty = "The final model has nothing selected." if result.chosen.refit.empty else ""
    count = result.cohort.picked_from
    picked = (
        f"The target was selected from a scan of {count:,} variants, and p is corrected for that."
    )
    return sentences(
        picked if count > 1 else "",
        empty,
        fixed and f"Fixed by hand: {fixed}.",
        model.caveat(result),
    )
