"""The tables that describe a cohort. None has a participant's ID or a path."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dgapp.atlases.catalogue import atlases_with
from dgapp.core.arrays import Floats
from dgapp.core.cohort import FEWEST_DESCRIBED, Block, Cohort, Covariate
from dgapp.core.notice import counted, listing
from dgapp.core.provenance import Genotyping
from dgapp.parts.tables import NONE, TextTable, decimals_for, p_text, r_text, spread
from dgapp.prepare.changes import Changes
from dgapp.prepare.logarithm import Logarithm
from dgapp.prepare.pipeline import Pipeline, learn

_MOST_VALUES_COUNTED, _MOST_LEVELS_LISTED = 3, 12
_PLAIN_NAMES = {
    "AGE": "Age",
    "PTGENDER": "Sex",
    "PTEDUCAT": "Education (years)",
    "PTHAND": "Handedness",
    "ST10CV": "Intracranial volume (mm³)",
}


def flow_table(cohort: Cohort) -> TextTable:
    rows = [(s.reason, f"{s.lost:,}" if s.lost else NONE, f"{s.kept:,}") for s in cohort.flow]
    rows.append(("Analysed", NONE, f"{len(cohort):,}"))
    columns = ("People", "Number left out", "Remaining")
    return TextTable("Who is analysed", columns, rows, emphasised=len(rows) - 1)


def participant_table(cohort: Cohort) -> TextTable:
    """Return the description of the participants that is a paper's Table 1."""
    members = [cohort.diagnosis == number for number in range(len(cohort.groups))]
    members.append(np.ones(len(cohort), dtype=bool))
    columns = {each.name: each for each in (*cohort.descriptors, *cohort.covariates)}
    if cohort.site and cohort.site.name in columns:  # its numbers are labels, not quantities
        columns[cohort.site.name] = cohort.site
    if cohort.target is not None:
        either = cohort.genotyping and cohort.target_name.endswith(("carrier", "homozygote"))
        levels = ("No", "Yes") if either else ()
        columns[cohort.target_name] = Covariate(cohort.target_name, cohort.target, levels)
    rows = [("People", *(f"{group.sum():,}" for group in members))]
    for column in columns.values():
        alleles = bool(cohort.genotyping) and column.values is cohort.target and not column.levels
        rows += _described(column, [column.values[group] for group in members], alleles)
    footnote = "The people who are analysed. Mean ± SD, or number (% of those with a value)."
    return TextTable("Participants", ("", *cohort.groups, "All"), rows, footnote)


def _described(column: Covariate, groups: list[Floats], alleles: bool) -> Iterator[tuple[str, ...]]:
    """Yield the rows of one column. A rare value is not named, unless it counts alleles."""
    name = _PLAIN_NAMES.get(column.name, column.name)
    known = [values[~np.isnan(values)] for values in groups]
    distinct = np.unique(known[-1])
    sizes = [np.sum(known[-1] == value) for value in distinct]
    if len(distinct) > _MOST_LEVELS_LISTED and column.levels:
        yield f"{name}: different values", *(f"{len(np.unique(v)):,}" for v in known)
    elif column.levels or len(distinct) <= min(_MOST_VALUES_COUNTED, len(known[-1]) // 4):
        levels: dict[str, list[float]] = {}
        for value, size in zip(distinct, sizes, strict=True):
            level = column.levels[int(value)] if column.levels else f"{value:g}"
            rare = size < FEWEST_DESCRIBED and not alleles
            levels.setdefault("rarer values" if rare else level, []).append(value)
        for level, own in levels.items():
            among = [np.isin(v, own) for v in known]
            counts = (f"{a.sum():,} ({a.mean():.0%})" if a.size else NONE for a in among)
            yield f"{name}: {level}", *counts
    elif len(distinct) > 1:
        decimals = decimals_for(known[-1])
        yield name, *(spread(v, decimals) if v.size >= FEWEST_DESCRIBED else NONE for v in known)
    if len(known[-1]) < len(groups[-1]):
        yield f"{name}: missing", *(f"{np.isnan(values).sum():,}" for values in groups)


def genotype_table(found: Genotyping) -> TextTable:
    rows = [
        (
            counts.group,
            *(f"{number:,}" for number in counts.copies),
            r_text(counts.frequency),
            f"{counts.call_rate:.1%}",
            p_text(counts.hardy_weinberg_p),
        )
        for counts in found.counts
    ]
    return TextTable(
        f"Copies of {found.variant} {found.allele}".strip(),
        ("Group", "0", "1", "2", "Frequency", "Call rate", "HWE p"),
        rows,
        "Everyone in the genotype file, before anyone is left out for other gaps. HWE p is the "
        "exact test of Hardy-Weinberg equilibrium: a very small p among controls suggests faulty "
        "genotyping.",
    )


def block_table(cohort: Cohort) -> TextTable:
    atlases = atlases_with(cohort.own_atlases)

    def regions(block: Block) -> str:
        matched = Counter(feature.region.atlas for feature in block.features if feature.region)
        return listing(f"{count} in {atlases[key].title}" for key, count in matched.items())

    rows = [
        (
            f"{block.name} (side {block.side})" if block.side else block.name,
            regions(block) or "None",
            ", ".join(
                c.name + (" (as a curve)" if c.knots else "") for c in cohort.covariates_of(block)
            )
            or "Nothing",
            f"{len(block.features):,}",
            f"{np.isnan(block.values).sum():,}",
        )
        for block in cohort.blocks
    ]
    columns = ("Block", "Brain regions", "Adjusted for", "Measures", "Missing values")
    return TextTable("Measures", columns, rows, text_columns=3)


def preparation_table(
    cohort: Cohort, pipelines: Sequence[Pipeline], as_published: bool | None = None
) -> TextTable:
    """Return what these pipelines, learnt from everyone, do to each block.

    `as_published` is None for data that have not been run, and so have no protocol yet.
    """
    rows, notes = [], []
    for block, pipeline in zip(cohort.blocks, pipelines, strict=True):
        changes, skipped = Changes.of(block, pipeline), bool(as_published)
        logs, clips = block.transform != "none" and not skipped, block.clip and not skipped
        off = "Skipped" if skipped else "Switched off"
        logged = f"{changes.logged.sum():,} of {len(block.features):,}"
        clipped = f"{changes.clipped.sum():,} of {np.isfinite(block.values).sum():,}"
        rows.append((block.name, logged if logs else off, clipped if clips else off))
        said = changes.on_logarithms if logs else _on_skew(cohort, block), changes.on_clipping
        if any(said):
            notes.append(f"{block.name}: {' '.join(filter(None, said))}")
    if as_published:
        notes.append("This run follows the published protocol, which has no logarithm or clipping.")
    else:
        notes.append(
            "The counts are for all who are analysed. Each fold decides from its own training rows."
        )
    if as_published is None:
        notes.append("The expert setting “Follow the protocol as published” skips these steps.")
    columns = ("Block", "Measures log-transformed", "Values clipped")
    return TextTable("Preparation of the measures", columns, rows, " ".join(notes))


def _on_skew(cohort: Cohort, block: Block) -> str:
    """Return a sentence on the measures that would be logged by default, if there are any."""
    by_rule = replace(block, transform="auto")
    pipeline, _ = learn(cohort, by_rule, np.arange(len(cohort)), kinds=[Logarithm])
    skewed = int(Changes.of(by_rule, pipeline).logged.sum())
    which = counted(skewed, "skewed measure is", "skewed measures are")
    return f"{which} not log-transformed, which can hide a link." if skewed else ""


def interval_table(cohort: Cohort) -> TextTable:
    rows = [
        (
            f"{each.first[0].upper()}{each.first[1:]}",
            each.second,
            *(f"{n:,.0f}" for n in (each.people, each.median, each.longest, each.over_a_year)),
        )
        for each in cohort.intervals
    ]
    columns = ("Between", "And", "People", "Median", "Longest", "Over a year")
    return TextTable("Days between the measures", columns, rows, text_columns=2)


def missing_table(cohort: Cohort) -> TextTable:
    gaps = [
        (int(count), block.name, feature.label)
        for block in cohort.blocks
        for feature, count in zip(block.features, np.isnan(block.values).sum(axis=0), strict=True)
        if count
    ]
    rows = [
        (block, label, f"{count:,}", f"{count / len(cohort):.1%}")
        for count, block, label in sorted(gaps, key=lambda gap: -gap[0])
    ]
    footnote = (
        "Each takes its measure's median, by default inside the cross-validation."
        if rows
        else "No value is missing among the people and measures that are analysed."
    )
    columns = ("Block", "Measure", "People without it", "Share")
    return TextTable("Missing values", columns, rows, footnote, text_columns=2)
