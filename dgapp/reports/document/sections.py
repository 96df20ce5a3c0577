"""The report of a study. It may leave the hospital, so it has no ID, path or table of people."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import shorten

from dgapp import __version__
from dgapp.core.notice import counted
from dgapp.core.text import printable
from dgapp.parts.content import Paragraph
from dgapp.project.project import Run
from dgapp.project.series import Series
from dgapp.questions.catalogue import question_of
from dgapp.reports.document import cohorts, paper, supplement
from dgapp.reports.document.analysis import ReportedAnalysis
from dgapp.reports.document.description import Part, Referring, Report, Section
from dgapp.reports.document.genes import gene_names
from dgapp.reports.document.kinds import LONGEST_SHEET_NAME
from dgapp.reports.document.length import within
from dgapp.reports.document.limitations import limitations
from dgapp.reports.document.methods_text import methods_text
from dgapp.reports.side_by_side.content import TITLE

MAIN = {
    "headline": "Summary",
    "participants": "Participants",
    "results": "Results",
    "side by side": TITLE,
    "methods": "Methods",
    "limitations": "Limitations",
}
SUPPLEMENTARY = {
    "detail": "Supplementary Methods",
    **supplement.SECTIONS,
    "provenance": "Versions and checksums",
    "notices": "Notes on the data (in Excel)",
    "notes": "Your notes",
}
MOST_PAGES = 5.5  # of the main report on one analysis. Word's breaks differ, and must keep to 6.
PAGES_OF_A_QUESTION = 1.7  # of its results, in a report on several
_USE = (
    "dgapp is research software, and not a medical device. These results describe a group of "
    "people. They must not be used to diagnose or treat anyone, or to tell a person's risk."
)


def describe(run: Run, radiological: bool = False) -> Report:
    return describe_all([Series(run)], radiological)


def describe_all(series: Sequence[Series], radiological: bool = False) -> Report:
    """A repeat has no sections of its own: it is in those of the analysis that it repeats."""
    analyses = [ReportedAnalysis(each, radiological) for each in series]
    methods = methods_text(analyses)
    closing = [
        _section("methods", methods.main),
        _section("limitations", [*map(Paragraph, limitations(analyses)), Paragraph(_USE, "item")]),
        Section("methods", "References", [Paragraph(each, "item") for each in methods.references]),
    ]
    report = _of_one(analyses[0], closing) if len(analyses) == 1 else _of_several(analyses, closing)
    main = [each for each in report.sections if not each.supplementary]
    sections = [
        *main,
        _section("detail", methods.supplementary),
        *report.sections[len(main) :],
        _section("provenance", supplement.provenance(analyses)),
        _section("notes", []),
    ]
    log = Section("notices", "Notes on the data", [*supplement.notices(analyses)], True)
    return replace(report, sections=sections, log=log, genes=gene_names(analyses))


def with_notes(report: Report, notes: str) -> Report:
    lines = [Paragraph(line) for line in printable(notes).splitlines() if line.strip()]
    own = Section("notes", "Notes", lines, supplementary=True)
    return replace(report, sections=[own if s.key == own.key else s for s in report.sections])


def _section(key: str, parts: Iterable[Part | Referring]) -> Section:
    return Section(key, (MAIN | SUPPLEMENTARY)[key], [*parts], key in SUPPLEMENTARY)


def _report(analyses: Sequence[ReportedAnalysis], title: str, *facts: str) -> Report:
    cohort = analyses[0].cohort
    return Report(
        title,
        " · ".join(filter(None, ("Simulated data" * cohort.simulated, *facts))),
        cohort.labelled(f"For research use only. Made with dgapp {__version__}."),
        (),
    )


def _of_one(analysis: ReportedAnalysis, closing: Sequence[Section]) -> Report:
    result, cohort = analysis.result, analysis.cohort
    main = [
        _section("headline", paper.summary(analysis)),
        _section("participants", cohorts.of_one(analysis)),
        _section("results", paper.results(analysis)),
        _section("side by side", paper.side_by_side(analysis)),
        *closing,
    ]
    report = _report(
        [analysis],
        result.title or question_of(result).title(cohort),
        analysis.run.name_and_method,
        f"{len(cohort.everyone):,} participants",
    )
    exhibits = [part for section in main for part in section.exhibits]
    main, moved = within(replace(report, sections=main), MOST_PAGES, exhibits[::-1])
    sections = [*main, *moved, *supplement.sections(analysis)]
    return replace(report, sections=sections, whole_tables=supplement.whole_tables(analysis))


def _of_several(analyses: Sequence[ReportedAnalysis], closing: Sequence[Section]) -> Report:
    repeats = sum(len(each.series.repeats) for each in analyses)
    report = _report(
        analyses,
        analyses[0].run.study.title or "Results of the study",
        counted(len(analyses), "analysis", "analyses")
        + f" and {counted(repeats, 'sensitivity analysis', 'sensitivity analyses')}"
        * bool(repeats),
    )
    names = [f"{number}. {each.name}" for number, each in enumerate(analyses, start=1)]
    summaries = (
        part
        for name, each in zip(names, analyses, strict=True)
        for part in (Paragraph(name, "heading"), paper.short_summary(each))
    )
    main = [_section("headline", summaries), _section("participants", cohorts.of_several(analyses))]
    further, tables = list[Section](), [*report.whole_tables]
    for number, (name, each) in enumerate(zip(names, analyses, strict=True), start=1):
        parts, spare = paper.one_question(each)
        alone = replace(report, title="", subtitle="", sections=[Section("results", name, parts)])
        kept, moved = within(alone, PAGES_OF_A_QUESTION, spare)
        main += (replace(own, sheet=_sheet(number, "Results")) for own in kept)
        further += (replace(own, sheet=_sheet(number, "Results, continued")) for own in moved)
        further += (
            replace(own, title=f"{name}: {own.title}", sheet=_sheet(number, own.title))
            for own in _not_said_before(each, analyses[: number - 1])
        )
        tables += (
            replace(own, title=f"{name}: {own.title}", sheet=_sheet(number, own.title))
            for own in supplement.whole_tables(each)
        )
    return replace(report, sections=[*main, *closing, *further], whole_tables=tables)


def _not_said_before(
    analysis: ReportedAnalysis, earlier: Sequence[ReportedAnalysis]
) -> Iterator[Section]:
    """Yield its supplement, which describes the measures only if a block of them is new."""
    described = {block.name for each in earlier for block in each.cohort.blocks}
    is_new = not described.issuperset(block.name for block in analysis.cohort.blocks)
    return (each for each in supplement.sections(analysis) if is_new or each.key != "data")


def _sheet(number: int, title: str) -> str:
    return shorten(f"{number} {title}", LONGEST_SHEET_NAME, placeholder="…")
