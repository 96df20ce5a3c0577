"""A run's report. It may leave the hospital, so it has no ID, no path and no table of people."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from dgapp import __version__
from dgapp.core.notice import counted, full_listing, listing, sentences
from dgapp.crossval.features import selected_rows
from dgapp.crossval.model import Result
from dgapp.evidence.catalogue import evidence_in
from dgapp.evidence.components.components import Components
from dgapp.evidence.components.fitting import components_of
from dgapp.evidence.findings.finding import Findings
from dgapp.evidence.findings.questions import findings_of, question_of
from dgapp.evidence.findings.tables import effects_table, ranked_table
from dgapp.evidence.replication.replication import replication_content, replication_headline
from dgapp.parts.content import Content, Paragraph, Plot
from dgapp.parts.tables import TextTable
from dgapp.project.project import Run
from dgapp.reports.document import pictures
from dgapp.reports.document.description import Part, Report, Section, WholeTable
from dgapp.reports.document.methods_text import methods_text
from dgapp.reports.files.result_files import weight_rows
from dgapp.reports.headline import headline_parts
from dgapp.reports.tables import cohort_tables
from dgapp.reports.tables.score_tables import score_table

TITLES = {
    "headline": "Findings",
    "effects": "Effects",
    "pathways": "Pathways",
    "components": "Further components",
    "scan": "Scan of variants",
    "participants": "Participants",
    "performance": "Performance",
    "brain": "Brain maps of the weights",
    "figures": "Charts of the weights",
    "features": "Ranked weights",
    "evidence": "Further evidence",
    "convergence": "Tuning and convergence",
    "notices": "Notices",
    "methods": "Methods",
    "provenance": "Versions and checksums",
    "use": "Research use",
    "notes": "Your notes",
}
_MOST_RANKED, _ON_FIRST_PAGE, _MOST_EFFECTS = 50, 10, 30
_USE = (
    "dgapp is research software, and not a medical device. These results describe a group of "
    "people. They must not be used to diagnose or treat anyone, or to tell a person's risk. They "
    "show associations, and not causes."
)


def describe(run: Run, radiological: bool = False) -> Report:
    result, (finding, *model) = run.result, headline_parts(run.result)
    findings = findings_of(result)
    replicated = [replication_headline(result, each) for each in run.replications]
    paragraphs, references = methods_text(run)
    parts: dict[str, list[Part]] = {
        "headline": [
            Paragraph(finding, "lead"),
            *(_findings(findings, radiological) if findings else ()),
            *map(Paragraph, filter(None, (sentences(*model), *replicated))),
        ],
        "effects": [*(_effects(findings) if findings else ())],
        **_own_sections(result),
        "participants": [*_participants(result)],
        "performance": [*result.model.performance_tables(result), *pictures.of_scores(result)],
        "brain": [
            *(_without_maps(findings) if findings else ()),
            *pictures.of_brain(result, radiological),
            *pictures.of_stability(result, radiological),
        ],
        "figures": [*pictures.of_weights(run)],
        "features": [*_ranked(result)],
        "evidence": [*map(_part, _evidence(run))],
        "convergence": [result.model.settings_table(result), *pictures.of_solving(result)],
        "notices": [*_notices(result)],
        "methods": [*map(Paragraph, paragraphs), *(Paragraph(r, "item") for r in references)],
        "provenance": [_versions(result), _checksums(result)],
        "use": [Paragraph(_USE)],
        "notes": [],
    }
    parts.setdefault(Components.key, []).extend(_later_components(result, radiological))
    simulated, method = "Simulated data" if result.cohort.simulated else "", result.model.label
    facts = (simulated, run.name, "" if method in run.name else method)
    return Report(
        result.title or f"{method} analysis",
        " · ".join(filter(None, (*facts, f"{len(result.cohort):,} people"))),
        result.cohort.labelled(f"For research use only. Made with dgapp {__version__}."),
        [Section(key, title, parts.get(key, ())) for key, title in TITLES.items()],
        [*_whole_tables(result)],
    )


def with_notes(report: Report, notes: str) -> Report:
    lines = [Paragraph(line) for line in notes.splitlines() if line.strip()]
    own = Section("notes", "Notes", lines)
    return replace(report, sections=[own if s.key == own.key else s for s in report.sections])


def _findings(findings: Findings, radiological: bool) -> Iterator[Part]:
    yield from pictures.of_findings(findings, radiological)
    rows = list(dict.fromkeys((*findings.named, *findings.rows)))[:_ON_FIRST_PAGE]
    yield ranked_table(findings, sorted(rows, key=findings.rows.index))


def _part(content: Content) -> Part:
    return pictures.picture_of(content) if isinstance(content, Plot) else content


def _own_sections(result: Result) -> dict[str, list[Part]]:
    own = ((kind, found) for kind, found in evidence_in(result) if kind.has_own_section)
    return {kind.key: [*map(_part, kind.content(result, found))] for kind, found in own}


def _later_components(result: Result, radiological: bool) -> Iterator[Part]:
    for view in components_of(result)[1:]:
        if view.chosen.overall.found and (findings := findings_of(view)):
            finding, *model = headline_parts(view)
            yield Paragraph(finding, "lead")
            yield Paragraph(sentences(*model))
            yield from _findings(findings, radiological)
            yield from (part for own in _own_sections(view).values() for part in own)


def _effects(findings: Findings) -> Iterator[Part]:
    yield from map(pictures.picture_of, question_of(findings.result).plots(findings))
    if findings.leading and findings.contrast:
        rows = findings.first(_MOST_EFFECTS // max(len(row.places) for row in findings.leading))
        groups = [each for each in findings.effects.contrasts[-1:] if each != findings.contrast]
        yield from (effects_table(findings, rows, each) for each in (findings.contrast, *groups))
        for remark in dict.fromkeys(row.remark for row in rows if len(row.places) > 1):
            names = full_listing(row.label for row in rows if row.remark == remark)
            yield Paragraph(f"{names}: {remark}", "item")
        yield Paragraph("The Excel report has every measure's effects, for every group.", "item")


def _without_maps(findings: Findings) -> Iterator[Paragraph]:
    blocks = (findings.result.cohort.blocks[b] for b in sorted(findings.silent_blocks))
    names = listing(block.name for block in blocks if any(f.region for f in block.features))
    if names and findings.result.chosen.overall.found:
        yield Paragraph(f"No link was confirmed in {names}, so those weights have no map.")


def _whole_tables(result: Result) -> Iterator[WholeTable]:
    for kind, found in evidence_in(result):
        if kind.file_name and len(rows := kind.file_rows(result, found)) > 1:
            section = kind.key if kind.has_own_section else "effects"
            yield WholeTable(section, f"All {kind.name.lower()}", rows)
    yield WholeTable("features", "All weights", weight_rows(result))


def _participants(result: Result) -> Iterator[Part]:
    cohort = result.cohort
    yield cohort_tables.participant_table(cohort)
    yield cohort_tables.flow_table(cohort)
    if cohort.genotyping:
        yield cohort_tables.genotype_table(cohort.genotyping)
    if cohort.score:
        yield score_table(cohort.score)
    yield cohort_tables.block_table(cohort)
    yield cohort_tables.preparation_table(
        cohort, result.pipelines[-1], result.analysis.as_published
    )
    if cohort.intervals:
        yield cohort_tables.interval_table(cohort)


def _ranked(result: Result) -> Iterator[Part]:
    table = result.model.weight_table(result, _MOST_RANKED)
    if not table.rows:
        yield Paragraph("The final model selected nothing.")
        return
    whole = len(table.rows) == len(selected_rows(result)[0])
    footnote = table.footnote if whole else f"{table.footnote} The workbook has every weight."
    yield replace(
        table, title=result.figure_title(f"Ranked weights: {table.title}"), footnote=footnote
    )


def _evidence(run: Run) -> Iterator[Content]:
    for kind, found in evidence_in(run.result):
        yield from () if kind.has_own_section else kind.content(run.result, found)
    for each in run.replications:
        yield from replication_content(run.result, each)
        for notice in each.notices:
            word = "Note" if notice.severity == "info" else "Warning"
            yield Paragraph(f"{word} on the new cohort: {notice.text}", "item")


def _notices(result: Result) -> Iterator[Part]:
    ordered = sorted(result.notices, key=lambda notice: notice.severity == "info")
    lines = [f"{'Note' if n.severity == 'info' else 'Warning'}: {n.text}" for n in ordered]
    for line, times in Counter(lines or ["There is nothing to note."]).items():
        yield Paragraph(line + (f" ({counted(times, 'time')})" if times > 1 else ""), "item")


def _versions(result: Result) -> TextTable:
    rows = [*result.versions.items(), ("Random seed", str(result.analysis.seed))]
    title = "The software that ran the analysis"
    return TextTable(title, ("What", "Version or value"), rows, text_columns=2)


def _checksums(result: Result) -> TextTable:
    """Return the checksums by each file's role, since a file's name may identify someone."""
    cohort, seen = result.cohort, Counter[str]()
    files, rows = Counter(table.role for table in cohort.tables), []
    for table in cohort.tables:
        seen[table.role] += 1
        number = f", file {seen[table.role]}" if files[table.role] > 1 else ""
        rows.append((table.role + number, table.checksum))
    rows += [("The score's weights", cohort.score.checksum)] if cohort.score else []
    rows.append(("The data as analysed", cohort.fingerprint))
    footnote = (
        "That of a PLINK set is over its files' checksums, and that of a folder or a very large "
        "file over names and sizes. The last row covers every value that entered the analysis."
    )
    return TextTable("Checksums of the input", ("Input", "SHA-256"), rows, footnote, 2)
