"""The ranked list of findings, and the table of their effects."""

from collections.abc import Sequence

from dgapp.core.notice import sentences
from dgapp.evidence.findings.effects import TARGET, contrast_words
from dgapp.evidence.findings.finding import SIGNIFICANT_IN, Finding, Findings
from dgapp.evidence.findings.verdicts import FDR
from dgapp.parts.tables import TextTable, p_text


def ranked_table(
    findings: Findings, rows: Sequence[Finding], contrast: str = "", notes: bool = True
) -> TextTable:
    """Return each row's verdict, its largest effect and its q."""
    cohort, contrast = findings.result.cohort, contrast or findings.contrast
    columns = {
        findings.noun.capitalize(): [row.label for row in rows],
        "Linked to": [findings.verdict_words(row.verdict) for row in rows],
        "q, link": [p_text(row.q) for row in rows],
        findings.note_heading if notes else "": [row.note for row in rows],
        "Block" if len(cohort.blocks) > 1 else "": [findings.block_of(row) for row in rows],
    }
    columns.pop("", None)
    words, about = len(columns), ""
    if contrast:
        columns["Effect (95% CI)"] = [findings.effect(row, contrast).text for row in rows]
        about = f"The effect is that {contrast_words(cohort, contrast)}"
        if any(len(row.places) > 1 for row in rows):
            about += ", in the block where the link is clearest"
        about += f". It has a q of its own, in the table of effects. {_units(findings, rows)}"
        if SIGNIFICANT_IN in columns:
            about += f" “{SIGNIFICANT_IN}” lists the blocks where that passes."
    whole = len(rows) == len(findings.rows)
    title = f"{findings.noun.capitalize()}s in rank order"
    title += "" if whole else f": the first {len(rows)} of {len(findings.rows):,}"
    cells = list(zip(*columns.values(), strict=True))
    return TextTable(title, [*columns], cells, sentences(findings.legend, about), words)


def main_table(findings: Findings, rows: Sequence[Finding]) -> TextTable:
    """Return these findings' effects, as a paper's table has them."""
    cohort, noun, contrast = findings.result.cohort, findings.noun, findings.contrast
    columns = {noun.capitalize(): [row.label for row in rows]}
    if len(cohort.blocks) > 1:
        columns["Block"] = [*map(findings.block_of, rows)]
    if not findings.leading:
        columns["Linked to"] = [findings.verdict_words(row.verdict) for row in rows]
    words, notes = len(columns), []
    if contrast:
        effects = [*map(findings.effect, rows)]
        columns[f"Effect {contrast_words(cohort, contrast)} (95% CI)"] = [e.text for e in effects]
        columns["In SD (95% CI)"] = [effect.sd_text for effect in effects]
        columns["q"] = [p_text(effect.q) for effect in effects]
        notes.append(_footnote(findings, rows))
    for other in (each for each in findings.effects.contrasts[-1:] if each != contrast):
        name = f"{contrast_words(cohort, other).removeprefix('of ')}, in SD (95% CI)"
        columns[name] = [findings.effect(row, other).sd_text for row in rows]
    if findings.note_heading == "r":
        columns["r"] = [row.note for row in rows]
        given = ", within diagnosis" if len(cohort.groups) > 1 else ""
        notes.append(f"r is the correlation with the canonical score of the other set{given}.")
    if any(len(row.places) > 1 for row in rows):
        notes.append(f"Each {noun} is shown in the block where its link was clearest.")
    title = f"{noun.capitalize()}s {findings.what_they_are}"
    if len(rows) < len(findings.leading):
        title += f": the first {len(rows)} of {len(findings.leading):,}"
    elif not findings.leading:
        title = f"The highest-ranked {noun}s, none of which is a finding"
    cells = list(zip(*columns.values(), strict=True))
    return TextTable(title, [*columns], cells, sentences(*notes), words)


def _units(findings: Findings, rows: Sequence[Finding]) -> str:
    """Return what explains these rows' effects, where their units do not."""
    effects = [findings.effect_at(place) for row in rows for place in row.places]
    plain = any(not (each.logged or each.unit) for each in effects)
    return sentences(
        "Effects without a unit are in the measure's own." if plain else "",
        "Percentages are for log-transformed measures." if any(e.logged for e in effects) else "",
    )


def _footnote(findings: Findings, rows: Sequence[Finding]) -> str:
    count = findings.result.cohort.feature_count
    return sentences(
        _units(findings, rows),
        "SD is the measure's standard deviation after adjustment for any covariates. q is the "
        f"effect's p-value, adjusted for the false discovery rate over all {count:,} measures. It "
        "differs from the q of the rank-based tests that selected the findings.",
    )


def effects_table(findings: Findings, rows: Sequence[Finding]) -> TextTable:
    """Return the first contrast in every block of these rows."""
    cohort, cells = findings.result.cohort, []
    for row in rows:
        for b, j in sorted(row.places):
            effect = findings.effect_at((b, j))
            numbers = effect.text, effect.sd_text, p_text(effect.q)
            cells.append((row.label, cohort.blocks[b].name, *numbers))
    columns = findings.noun.capitalize(), "Block", "Effect (95% CI)", "In SD (95% CI)", "q"
    title = f"Effects {contrast_words(cohort, findings.contrast)}"
    return TextTable(title, columns, cells, _footnote(findings, rows), 2)


def groups_table(findings: Findings, rows: Sequence[Finding]) -> TextTable:
    """Return each group's difference from the first, in every block of these rows."""
    cohort = findings.result.cohort
    contrasts = [each for each in findings.effects.contrasts if each != TARGET]
    cells = [
        (row.label, cohort.blocks[b].name, *(e.sd_text + "*" * (e.q <= FDR) for e in effects))
        for row in rows
        for b, j in sorted(row.places)
        for effects in [[findings.effect_at((b, j), each) for each in contrasts]]
    ]
    columns = findings.noun.capitalize(), "Block", *cohort.groups[1:]
    footnote = f"In standard deviations, with 95% confidence intervals. * q ≤ {FDR}."
    return TextTable(f"Differences from {cohort.groups[0]}", columns, cells, footnote, 2)
