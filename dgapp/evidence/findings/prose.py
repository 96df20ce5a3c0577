"""The findings' effects as sentences of a results section."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from dgapp.core.notice import capitalised, full_listing
from dgapp.evidence.findings.effects import TARGET, Effect, contrast_words
from dgapp.evidence.findings.finding import MOST_NAMED, Finding, Findings
from dgapp.evidence.findings.verdicts import FDR
from dgapp.genes.mapping import gene_named

_ADJECTIVES = ("al", "cingulate", "fusiform", "calcarine")  # as in "Left middle temporal"


def in_a_sentence(row: Finding) -> str:
    """Return "the left hippocampus" or "clusterin". Other names stay as they are."""
    label = row.label
    if row.region and label.startswith(("Left ", "Right ")):
        noun = " cortex" if label.endswith(_ADJECTIVES) and "," not in label else ""
        return f"the {label[0].lower()}{label[1:]}{noun}"
    is_protein = re.match(r"[A-Z][a-z]{4,}\b", label) and gene_named(label).symbol
    return label[0].lower() + label[1:] if is_protein else label


def sides_together(names: Iterable[str]) -> list[str]:
    """Return the names, with a region's two sides as one: "the left and right hippocampus"."""
    every = dict.fromkeys(names)

    def together(name: str) -> str:
        structure = re.sub("^the (left|right) ", "", name)
        both = f"the left {structure}" in every and f"the right {structure}" in every
        return f"the left and right {structure}" if both else name

    return [*dict.fromkeys(map(together, every))]


def _opening(findings: Findings, contrast: str) -> str:
    """Return "Per allele" or "In AD compared with CN"."""
    words = contrast_words(findings.result.cohort, contrast)
    if words.startswith("of "):
        return f"In {' compared with '.join(words[3:].rsplit(' against ', 1))}"
    return capitalised(words)


def _described(findings: Findings) -> list[Finding]:
    rows = findings.named or findings.leading[:MOST_NAMED]
    return [row for row in rows if not math.isnan(findings.effect(row).size)]


def directions(findings: Findings) -> Iterator[str]:
    """Yield which way the named findings go, and how far, for a summary."""
    for contrast, rows in _by_contrast(findings, _described(findings)).items():
        clauses = _clauses(findings, rows, contrast, numbers=False)
        lead = "Among the strongest, " if len(rows) < len(findings.leading) else ""
        opening = _opening(findings, contrast)
        opening = f"{lead}{opening[0].lower()}{opening[1:]}" if lead else opening
        sizes = _span(abs(findings.effect(row, contrast).in_sds[0]) for row in rows)
        yield f"{opening}, {'; '.join(clauses)} ({sizes} SD)."


def effect_sentences(findings: Findings) -> Iterator[str]:
    """Yield the named findings' effects with their intervals, or else the nearest miss."""
    if not findings.leading:
        yield from _nearest_miss(findings)
    elif rows := _described(findings):
        if len(rows) < len(findings.leading):
            which = f"{len(rows)} strongest are" if len(rows) > 1 else "strongest is"
            yield f"The {which} described here."
        for contrast, own in _by_contrast(findings, rows).items():
            yield f"{_opening(findings, contrast)}, {'; '.join(_clauses(findings, own, contrast))}."
        yield from _in_other_blocks(findings, rows)
        yield from _between_groups(findings, rows)


def _nearest_miss(findings: Findings) -> Iterator[str]:
    effects = ((findings.effect_at(at), row, at) for row in findings.rows for at in row.places)
    if known := [each for each in effects if not math.isnan(each[0].p)]:
        effect, row, (b, _) = min(known, key=lambda each: each[0].p)
        cohort, name = findings.result.cohort, in_a_sentence(row)
        yield (
            f"The clearest effect {contrast_words(cohort, findings.contrast)} was in {name} "
            f"({cohort.blocks[b].name}: {effect.in_words})."
        )


def _by_contrast(findings: Findings, rows: Sequence[Finding]) -> dict[str, list[Finding]]:
    """Return the rows by the effect that describes them. One may differ in a middle group alone."""
    found: dict[str, list[Finding]] = {}
    offered = [TARGET] if findings.contrast == TARGET else findings.effects.contrasts[::-1]
    for row in rows:
        passing = (each for each in offered if findings.effect(row, each).q <= FDR)
        found.setdefault(next(passing, findings.contrast), []).append(row)
    return found


def _way(effect: Effect) -> str:
    if not effect.q <= FDR:
        return "not significantly different"
    return "lower" if effect.size < 0 else "higher"


def _subject(findings: Findings, row: Finding) -> str:
    """Return "volume was" or "FDG values were", with no block's name where none is needed."""
    blocks, (b, j) = findings.result.cohort.blocks, row.places[0]
    quantity, others = blocks[b].quantity(j), [*blocks[:b], *blocks[b + 1 :]]
    if quantity and not any(quantity in block.quantities for block in others):
        return f"{quantity} was"
    if not row.region and all(f.region for block in others for f in block.features):
        return "values were"
    name = blocks[b].name
    return f"{name} {'were' if name.endswith('s') and row.region else 'values were'}"


def _clauses(
    findings: Findings, rows: Sequence[Finding], contrast: str, numbers: bool = True
) -> Iterator[str]:
    alike: dict[str, list[str]] = {}
    for row in rows:
        effect = findings.effect(row, contrast)
        start = f"{_subject(findings, row)} {_way(effect)} {'in' if row.region else 'for'}"
        own = in_a_sentence(row) + (f" ({effect.in_words})" if numbers else "")
        alike.setdefault(start, []).append(own)
    for start, own_names in alike.items():
        names = own_names if numbers else sides_together(own_names)
        yield f"{start} {' and '.join(filter(None, (', '.join(names[:-1]), names[-1])))}"


def _in_other_blocks(findings: Findings, rows: Sequence[Finding]) -> Iterator[str]:
    seen = Counter(
        (place[0], "lower" if effect.size < 0 else "higher")
        for row in rows
        for place in row.places[1:]
        if (effect := findings.effects.of(place, findings.contrast)).q <= FDR
    )
    blocks, these = findings.result.cohort.blocks, f"these {findings.noun}s"
    clauses = [
        f"{blocks[b].name} values were {way}"
        + (f" in {'all' if count == len(rows) else count}" if len(rows) > 1 else "")
        for (b, way), count in sorted(seen.items())
    ]
    if clauses:
        among = f"Among {these}, in addition" if len(rows) > 1 else "In addition"
        yield f"{among}, {full_listing(clauses)} (q ≤ {FDR})."


def _between_groups(findings: Findings, rows: Sequence[Finding]) -> Iterator[str]:
    """Yield how far the findings differ between the first and the last group."""
    for contrast in (c for c in findings.effects.contrasts[-1:] if c != findings.contrast):
        sizes: dict[str, list[float]] = {}
        for effect in (findings.effect(row, contrast) for row in rows):
            if not math.isnan(effect.size):
                sizes.setdefault(_way(effect), []).append(abs(effect.in_sds[0]))
        whole = f"these {findings.noun}s" if len(rows) > 1 else f"this {findings.noun}"
        clauses = [
            (f"{_span(own)} SD {way}" if way in ("lower", "higher") else way)
            + f" in {whole if len(own) == len(rows) else len(own)}"
            for way, own in sizes.items()
        ]
        if clauses:
            yield f"{_opening(findings, contrast)}, values were {full_listing(clauses)}."


def _span(sizes: Iterable[float]) -> str:
    ordered = sorted(sizes)
    return " to ".join(dict.fromkeys(f"{end:.2f}" for end in (ordered[0], ordered[-1])))
