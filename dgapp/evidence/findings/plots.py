"""The charts of the findings: a forest plot, a volcano plot and a heat map of correlations."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIDES
from dgapp.evidence.findings.effects import contrast_words
from dgapp.evidence.findings.finding import Finding, Findings
from dgapp.evidence.findings.measures import Measures
from dgapp.evidence.findings.verdicts import FDR, Verdict
from dgapp.parts.charts import (
    Chart,
    CorrelationChart,
    ForestChart,
    ForestPoint,
    Named,
    VolcanoChart,
    VolcanoPoint,
)
from dgapp.parts.content import Plot
from dgapp.parts.tables import q_equals
from dgapp.stats.least_squares import Nuisance

_MOST_POINTS, _MOST_ROWS, _MOST_CORRELATED = 30, 20, 12
_MOST_LABELLED = 7  # on each side of a volcano plot


def _forest_rows(findings: Findings) -> list[Finding]:
    width = max(len(row.places) for row in findings.rows)
    return findings.first(min(_MOST_ROWS, max(6, _MOST_POINTS // width)))


def forest_plot(findings: Findings) -> Plot:
    caption = "Lines are 95% confidence intervals, in standard deviations of the adjusted measure."
    return Plot(partial(_forest, findings), caption, "Forest", {"Effect": findings.contrasts})


def _forest(findings: Findings, contrast: str = "") -> Chart:
    result, contrast, rows = findings.result, contrast or findings.contrast, _forest_rows(findings)
    blocks, points = result.cohort.blocks, []
    for line, row in enumerate(rows):
        for b, j in sorted(row.places):
            effect = findings.effect_at((b, j), contrast)
            words = f"{row.label}, {blocks[b].name}: {effect.text}, {q_equals(effect.q)}"
            points.append(ForestPoint(line, b, *effect.in_sds, words))
    which = f"{findings.noun}s {findings.what_they_are}"
    if not findings.leading:
        which = f"highest-ranked {findings.noun}s, none of which is a finding"
    elif len(findings.leading) > len(rows):
        which = f"first {len(rows)} of {len(findings.leading):,} {which}"
    return ForestChart(
        result.labelled(f"Effects {contrast_words(result.cohort, contrast)} in the {which}"),
        [Named(row.key, row.label) for row in rows],
        [block.name for block in blocks],
        points,
        f"Effect {contrast_words(result.cohort, contrast)} (SD)",
    )


def volcano_plot(findings: Findings) -> Plot:
    cohort = findings.result.cohort
    sides: dict[str, str] = {cohort.side_name(side): side for side in SIDES[::-1]}
    caption = (
        "Each point is a measure. Its colour shows whether it was associated with diagnosis, with "
        f"the other side's canonical score, with both or with neither (q ≤ {FDR})."
    )
    choices = {"Side": sides, "Effect": findings.contrasts}
    return Plot(partial(_volcano, findings), caption, "Volcano", choices)


def _volcano(findings: Findings, side: str = SIDES[1], contrast: str = "") -> Chart:
    cohort, contrast, points = findings.result.cohort, contrast or findings.contrast, []
    own = [row for row in findings.rows if cohort.blocks[row.places[0][0]].side == side]
    labelled = [row for row in findings.first(len(findings.leading)) if row in own]
    clearest = sorted(own, key=lambda row: np.nan_to_num(findings.effect(row, contrast).p, nan=1))
    highest = [row for row in clearest[:2] if findings.effect(row, contrast).q <= FDR]
    labelled = [*dict.fromkeys([*highest, *labelled])]
    lower = [row for row in labelled if findings.effect(row, contrast).size < 0]
    higher = [row for row in labelled if row not in lower]
    labelled = [*lower[:_MOST_LABELLED], *higher[:_MOST_LABELLED]]
    for row in own:
        if not np.isnan((effect := findings.effect(row, contrast)).p):
            words = f"{row.label}, {findings.block_of(row)}: {effect.text}, {q_equals(effect.q)}"
            place = effect.in_sds[0], -np.log10(max(effect.p, 1e-300))
            kind = list(Verdict).index(row.verdict)
            points.append(VolcanoPoint(row.key, row.label, *place, kind, row in labelled, words))
    return VolcanoChart(
        findings.result.labelled(
            f"Effects {contrast_words(cohort, contrast)} in "
            f"{cohort.side_name(SIDES[side != SIDES[0]])}"
        ),
        points,
        [findings.verdict_words(verdict) for verdict in Verdict],
        f"Effect {contrast_words(cohort, contrast)} (SD)",
    )


def correlation_plot(findings: Findings) -> Plot | None:
    """Return a heat map of the two sides' findings, if each side has some."""
    cohort = findings.result.cohort
    linked = [row for row in findings.rows if row.verdict.has_partner]
    x, y = (
        [row for row in rows if row in findings.leading][:_MOST_CORRELATED]
        or rows[:_MOST_CORRELATED]
        for side in SIDES
        for rows in [[row for row in linked if cohort.blocks[row.places[0][0]].side == side]]
    )
    if not (x and y):
        return None
    caption = "The correlations are descriptive, since the measures were selected for their link."
    within = {"Within diagnosis": True} if len(cohort.groups) > 1 else {}
    choices = {"People to compare": {"Across everyone": False, **within}}
    make = partial(_correlations, findings, x, y)
    return Plot(make, caption, "Correlations", choices)


def _correlations(
    findings: Findings, x: Sequence[Finding], y: Sequence[Finding], within: bool = False
) -> Chart:
    measures = Measures.of(findings.result)
    cohort, nuisance = measures.cohort, Nuisance.of(measures.cohort, slice(None), within)

    def r(one: Finding, other: Finding) -> Floats:
        pair = np.column_stack([measures.values[b][:, j] for b, j in (*one.places, *other.places)])
        rows = ~np.isnan(pair.sum(axis=1))
        return nuisance.among(rows).correlation(*pair[rows].T)

    title = f"Correlations of {' with '.join(map(cohort.side_name, SIDES))}"
    name = "Partial r" if cohort.confounds else "r"
    return CorrelationChart(
        findings.result.labelled(title + (", within diagnosis" if within else "")),
        [Named(row.key, row.label) for row in x],
        [Named(row.key, row.label) for row in y],
        np.array([[r(one, other) for other in y] for one in x]),
        f"{name} within diagnosis" if within else name,
        findings.result.colour_limits.get("correlation"),
    )
