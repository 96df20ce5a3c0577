"""What was found, how strong it is and how sure, in plain words."""

from dgapp.core.notice import listing
from dgapp.core.result import Result

LEVEL = 0.05


def p_text(p: float) -> str:
    """Enough digits to tell on which side of 0.05 it lies."""
    return "< 0.001" if p < 0.001 else f"{p:.4f}" if 0.049 < p < 0.051 else f"{p:.3f}"


def _p(p: float) -> str:
    return f"p {p_text(p)}" if p < 0.001 else f"p = {p_text(p)}"


def found_a_link(result: Result) -> bool:
    """The test asks whether any fold shows a link, so the folds' mean must agree with it."""
    overall = result.chosen.overall
    return overall.p_value <= LEVEL and bool(overall.r.mean() > 0)


def headline(result: Result) -> str:
    cohort, chosen = result.cohort, result.chosen
    overall, target = chosen.overall, cohort.target_name
    measures = f"the {listing(block.name for block in cohort.blocks)} measures"
    r, within = overall.r.mean(), overall.r_within_diagnosis.mean()
    evidence = f"held-out {'partial ' * result.partial}r = {r:.2f}, {_p(overall.p_value)}"
    evidence_within = f"r = {within:.2f}, {_p(overall.p_value_within_diagnosis)}"

    if not found_a_link(result) and result.flawless.p_value > LEVEL:
        text = (
            f"Too few people differ in {target} to test for a link with {measures} ({evidence}): "
            "even a flawless prediction would not have been significant."
        )
    elif not found_a_link(result):
        text = f"No link was found between {measures} and {target} ({evidence})."
    else:
        strength = "weak" if r < 0.3 else "moderate" if r < 0.5 else "strong"
        text = f"A {strength} link was found between {measures} and {target} ({evidence})"
        if len(cohort.groups) == 1:
            text += "."
        elif overall.p_value_within_diagnosis <= LEVEL and within > 0:
            text += f", and it holds among people with the same diagnosis ({evidence_within})."
        elif result.flawless.p_value_within_diagnosis > LEVEL:
            text += (
                ", but there are too few people to test whether it holds among those with the "
                f"same diagnosis ({evidence_within})."
            )
        else:
            text += (
                ", but it may only reflect that both differ by diagnosis: no further link was "
                f"found among people with the same diagnosis ({evidence_within})."
            )
        if top := [row.feature.label for row in result.selected[:3]]:
            text += f" Weighted most: {'; '.join(top)}."

    if cap := result.analysis.max_regions:
        text += f" The model was limited to {cap:,} regions or measures, which can weaken the link."
    if sparsity := result.analysis.sparsity:
        text += f" The sparsity was fixed at {sparsity:g}, not tuned."
    if not chosen.converged:
        text = f"The solver did not converge, so do not rely on this result. {text}"
    return f"Simulated data. {text}" if cohort.simulated else text
