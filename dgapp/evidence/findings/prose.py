"""The findings' effects as sentences of a results section."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from dgapp.core.notice import capitalised, full_listing
from dgapp.evidence.findings.effects import contrast_words
from dgapp.evidence.findings.finding import MOST_NAMED, Finding, Findings
from dgapp.evidence.findings.verdicts import FDR

_ADJECTIVES = ("al", "cingulate", "fusiform", "calcarine")  # as in "Left middle temporal"


def in_a_sentence(row: Finding) -> str:
    """Return "the left hippocampus" for a region, and any other name as it is."""
    sided = row.region and row.label.startswith(("Left ", "Right "))
    noun = " cortex" if row.label.endswith(_ADJECTIVES) and "," not in row.label else ""
    return f"the {row.label[0].lower()}{row.label[1:]}{noun}" if sided else row.label


def _opening(findings: Findings, contrast: str) -> str:
    """Return "Per allele" or "In AD compared with CN"."""
    words = contrast_words(findings.result.cohort, contrast)
    if words.startswith("of "):
        return f"In {' compared with '.join(words[3:].rsplit(' against ', 1))}"
    return capitalised(words)


def effect_sentences(findings: Findings) -> Iterator[str]:
    """Yield the named findings' effects with their intervals, or else the nearest miss."""
    rows = findings.named or findings.leading[:MOST_NAMED] or findings.rows[:1]
    if not (rows := [row for row in rows if not math.isnan(findings.effect(row).size)]):
        return
    opening = _opening(findings, findings.contrast)
    if not findings.leading:
        (row,), effect = rows, findings.effect(rows[0])
        where = f"{findings.block_of(row)}: {opening[0].lower()}{opening[1:]}, {effect.in_words}"
        yield f"The highest-ranked {findings.noun} was {in_a_sentence(row)} ({where})."
        return
    if len(rows) < len(findings.leading):
        yield f"The {len(rows)} leading ones are described here."
    yield f"{opening}, {'; '.join(_clauses(findings, rows))}."
    yield from _in_other_blocks(findings, rows)
    yield from _between_groups(findings, rows)


def _clauses(findings: Findings, rows: Sequence[Finding]) -> Iterator[str]:
    alike: dict[tuple[str, str, bool], list[str]] = {}
    for row in rows:
        effect = findings.effect(row)
        key = findings.block_of(row), "lower" if effect.size < 0 else "higher", bool(row.region)
        alike.setdefault(key, []).append(f"{in_a_sentence(row)} ({effect.in_words})")
    for (block, way, regional), own in alike.items():
        names = " and ".join(filter(None, (", ".join(own[:-1]), own[-1])))
        yield f"{block} values were {way} {'in' if regional else 'for'} {names}"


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
        sizes = (abs(findings.effect(row, contrast).in_sds[0]) for row in rows)
        if known := sorted(size for size in sizes if not math.isnan(size)):
            span = " to ".join(dict.fromkeys(f"{end:.2f}" for end in (known[0], known[-1])))
            which = f"these {findings.noun}s" if len(rows) > 1 else f"this {findings.noun}"
            yield f"{_opening(findings, contrast)}, {which} differed by {span} SD."
