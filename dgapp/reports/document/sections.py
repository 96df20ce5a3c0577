"""A run's report. It may leave the hospital, so it has no ID, no path and no table of people."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from dgapp import __version__
from dgapp.core.notice import counted
from dgapp.core.project import Run
from dgapp.core.result import Result
from dgapp.reports import cohort_tables
from dgapp.reports.document import pictures
from dgapp.reports.document.description import Paragraph, Part, Report, Section
from dgapp.reports.document.evidence_parts import evidence_parts
from dgapp.reports.document.methods_text import methods_text
from dgapp.reports.exports import weight_rows
from dgapp.reports.headline import figure_title, headline_parts, replication_headline
from dgapp.reports.result_tables import performance_tables, settings_table, weight_table
from dgapp.reports.text_table import TextTable

TITLES = {
    "headline": "Finding",
    "participants": "Participants",
    "performance": "Performance",
    "brain": "Brain maps",
    "figures": "Charts of the weights",
    "features": "Ranked features",
    "evidence": "Further evidence",
    "convergence": "Tuning and convergence",
    "notices": "Notices",
    "methods": "Methods",
    "provenance": "Versions and checksums",
    "use": "Research use",
    "notes": "Your notes",
}
_MOST_RANKED = 50
_USE = (
    "dgapp is research software, and not a medical device. These results describe a group of "
    "people. They must not be used to diagnose or treat anyone, or to tell a person's risk. They "
    "show associations, and not causes."
)


def describe(run: Run, radiological: bool = False) -> Report:
    result, (finding, details) = run.result, headline_parts(run.result)
    replicated = [replication_headline(result, each) for each in run.replications]
    paragraphs, references = methods_text(run)
    parts: dict[str, list[Part]] = {
        "headline": [
            Paragraph(finding, "lead"),
            *map(Paragraph, filter(None, (details, *replicated))),
        ],
        "participants": [*_participants(result)],
        "performance": [*performance_tables(result), *pictures.of_scores(result)],
        "brain": [
            *pictures.of_brain(result, radiological),
            *pictures.of_stability(result, radiological),
        ],
        "figures": [*pictures.of_weights(run)],
        "features": [*_ranked(result)],
        "evidence": [*evidence_parts(run)],
        "convergence": [settings_table(result), *pictures.of_solving(result)],
        "notices": [*_notices(result)],
        "methods": [*map(Paragraph, paragraphs), *(Paragraph(r, "item") for r in references)],
        "provenance": [_versions(result), _checksums(result)],
        "use": [Paragraph(_USE)],
        "notes": [],
    }
    simulated, method = result.cohort.simulated, result.chosen.method.label
    facts = ("Simulated data" * simulated, run.name, method * (method not in run.name))
    return Report(
        result.title or f"{method} analysis",
        " · ".join(filter(None, (*facts, f"{len(result.cohort):,} people"))),
        "Simulated data. " * simulated + f"For research use only. Made with dgapp {__version__}.",
        [Section(key, title, parts[key]) for key, title in TITLES.items()],
        weight_rows(result),
    )


def with_notes(report: Report, notes: str) -> Report:
    own = Section(
        "notes", "Notes", [Paragraph(line) for line in notes.splitlines() if line.strip()]
    )
    return replace(report, sections=[own if s.key == own.key else s for s in report.sections])


def _participants(result: Result) -> Iterator[Part]:
    cohort = result.cohort
    yield cohort_tables.participant_table(cohort)
    yield cohort_tables.flow_table(cohort)
    if cohort.genotyping:
        yield cohort_tables.genotype_table(cohort.genotyping)
    yield cohort_tables.block_table(cohort)
    if cohort.intervals:
        yield cohort_tables.interval_table(cohort)


def _ranked(result: Result) -> Iterator[Part]:
    table = weight_table(result)
    if not table.rows:
        yield Paragraph("The final model selected nothing.")
        return
    # A canonical table lists side X and then side Y, and each gets its share.
    seen: Counter[str] = Counter()
    sides = len({row[0] for row in table.rows}) if result.analysis.canonical else 1
    rows = []
    for row in table.rows:
        seen[side := row[0] * result.analysis.canonical] += 1
        rows += [row] * (seen[side] <= _MOST_RANKED // sides)
    most = f"{_MOST_RANKED // sides}" + " of each side" * (sides > 1)
    cut = len(rows) < len(table.rows)
    title = f"{table.title}, of which the largest {most}" if cut else table.title
    footnote = table.footnote + " The workbook has every weight." * cut
    yield replace(
        table, title=figure_title(result, f"Ranked weights: {title}"), rows=rows, footnote=footnote
    )


def _notices(result: Result) -> Iterator[Part]:
    ordered = sorted(result.notices, key=lambda notice: notice.severity == "info")
    lines = [f"{'Note' if n.severity == 'info' else 'Warning'}: {n.text}" for n in ordered]
    for line, times in Counter(lines or ["There is nothing to note."]).items():
        yield Paragraph(line + f" ({counted(times, 'time')})" * (times > 1), "item")


def _versions(result: Result) -> TextTable:
    rows = [*result.versions.items(), ("Random seed", str(result.analysis.seed))]
    return TextTable(
        "The software that ran the analysis", ("What", "Version or value"), rows, "", 2
    )


def _checksums(result: Result) -> TextTable:
    """Files go by their role, since even a file's name may identify someone."""
    cohort, seen = result.cohort, Counter[str]()
    files, rows = Counter(table.role for table in cohort.tables), []
    for table in cohort.tables:
        seen[table.role] += 1
        number = f", file {seen[table.role]}" * (files[table.role] > 1)
        rows.append((table.role + number, table.checksum))
    rows.append(("The data as analysed", cohort.fingerprint))
    footnote = (
        "That of a PLINK set is over its files' checksums, and that of a folder or a very large "
        "file over names and sizes. The last row covers every value that entered the analysis."
    )
    return TextTable("Checksums of the input", ("Input", "SHA-256"), rows, footnote, 2)
