"""The pathways as evidence: their dot plot, their table and pathways.csv."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from dgapp.core.arrays import Ints
from dgapp.core.cohort import Cohort
from dgapp.core.executor import Executor
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, counted, listing, sentences, some_of
from dgapp.core.settings import Analysis, Setting
from dgapp.crossval.model import ModelResult
from dgapp.evidence.components import fitting
from dgapp.evidence.kind import Evidence
from dgapp.evidence.pathways.enrichment import (
    FEWEST_GENES,
    Enrichment,
    PathwayTests,
    component_of,
    enrichments,
    measured_genes,
)
from dgapp.findings.contrasts import Contrast
from dgapp.findings.effect_sizes import EffectSizes
from dgapp.findings.effects import Effects
from dgapp.findings.finding import NO_FINDINGS
from dgapp.findings.result import Result
from dgapp.findings.testing import FDR
from dgapp.genes.mapping import genes_of
from dgapp.genes.sets import FEWEST_MEASURED, MUCH_THE_SAME, measured_sets, ontology_among
from dgapp.parts.charts import Chart, Dot, DotChart
from dgapp.parts.citations import Citations, Detail
from dgapp.parts.content import Content, Paragraph, Plot
from dgapp.parts.csv_text import Cell
from dgapp.parts.tables import TextTable, p_text, q_equals
from dgapp.questions.catalogue import findings_of
from dgapp.readers.gene_sets import read_gene_sets

_MOST_SHOWN = 12
_MOST_CONTRASTS = 4  # that a report shows
_MOST_IN_HEADLINE = 3
_COLLECTIONS = {
    "Reactome": r"R-HSA-|reactome",
    "KEGG": r"\bhsa\d{5}|kegg",
    "WikiPathways": r"wikipathways|\bWP[\d_ ]",
    "MSigDB's hallmark collection": "hallmark",
}
_ONTOLOGY = (
    "Ashburner M, Ball CA, Blake JA, et al. Gene Ontology: tool for the unification of biology. "
    "Nature Genetics. 2000;25(1):25–29."
)
_FAMILIES = (
    "Benjamini Y, Bogomolov M. Selective inference on multiple families of hypotheses. Journal of "
    "the Royal Statistical Society B. 2014;76(1):297–318."
)


class Pathways(Evidence[PathwayTests, Result]):
    key, name, question = "pathways", "Pathways", "Which pathways do the findings belong to?"
    setting: Setting[Path | None] = Setting(
        "gene_sets",
        "Gene sets",
        "A GMT file of gene symbols, such as Reactome's, in place of the Gene Ontology.",
        Path,
        None,
    )
    action = "Use other gene sets…"
    file_name, among_findings, has_own_section = "pathways.csv", True, True
    follows, only_if_listed = (fitting.KEY,), True

    def obstacle(self, result: Result) -> str:
        return "" if EffectSizes().found_in(result) else NO_FINDINGS

    def is_wanted(self, analysis: Analysis, cohort: Cohort | None = None) -> bool:
        if cohort and sum(not f.region for b in cohort.blocks for f in b.features) < FEWEST_GENES:
            return False  # without loading the genes' names, which takes a moment
        return cohort is None or len(measured_genes(cohort)) >= FEWEST_GENES

    def preloads(self, cohort: Cohort) -> Iterator[Callable[[], object]]:
        def load() -> None:
            if self.is_wanted(Analysis(""), cohort):
                ontology_among(tuple(measured_genes(cohort)))

        yield load

    def check(self, cohort: Cohort, analysis: Analysis) -> None:
        if file := analysis[self.setting]:
            read_gene_sets(file)
            if (count := len(measured_genes(cohort))) < FEWEST_GENES:
                cause = f"Pathways need {FEWEST_GENES} measured genes, and this study has {count}."
                remedy = "Name the measures by their genes, or give a block the key genes."
                raise InputError("few-genes", cause, remedy)

    def compute(self, result: Result, monitor: Monitor, executor: Executor) -> PathwayTests:
        monitor.stage("Testing the pathways")
        file, genes = result.analysis[self.setting], measured_genes(result.cohort)
        sets = measured_sets(read_gene_sets(file), [*genes]) if file else ontology_among((*genes,))
        _, *later = fitting.components_of(result)
        views = result, *(each for each in later if ModelResult.of(each).chosen.overall.found)
        return PathwayTests(
            file is not None,
            tuple(genes),
            tuple(each.name for each in sets),
            tuple(each.code for each in sets),
            tuple("; ".join(each.also) for each in sets),
            np.array([len(each.members) for each in sets], np.intp),
            np.array([gene for each in sets for gene in each.members], np.intp),
            tuple(
                test
                for own in filter(None, map(findings_of, views))
                for test in enrichments(own, genes, sets)
            ),
        )

    def headline(self, result: Result, found: PathwayTests) -> str:
        said, enriched = [], _enriched(result, found)
        main = [test for test in enriched if not _is_between_later_groups(result, test)]
        for test in (main or enriched)[:_MOST_IN_HEADLINE]:
            names = some_of((f"“{found.names[k]}”" for k in _passing(test)), "set", 2)
            said.append(f"The {_findings(result, found, test)} are enriched for {names}.")
        return sentences(*said)

    def pages(self, result: Result, found: PathwayTests) -> Mapping[str, Iterable[Content]]:
        if len(tests := _tests_of(result, found)) < 2 or not found.names:
            return super().pages(result, found)
        return {
            f"{_contrast(result, test).label}: {len(_passing(test)) or 'none'} enriched": _page(
                result, found, test
            )
            for test in tests
        }

    def content(self, result: Result, found: PathwayTests) -> Iterator[Content]:
        tests = _tests_of(result, found)
        if not found.names:
            yield Paragraph(
                f"No set of {_source(found)} has {FEWEST_MEASURED} of the measured genes."
            )
        elif not any(test.found.any() for test in tests):
            yield Paragraph(
                "No protein passed every test of a finding, so no pathway could be enriched."
            )
        elif len(tests) == 1:
            yield from _page(result, found, *tests)
        else:
            for test in _enriched(result, found)[:_MOST_CONTRASTS]:
                yield from _page(result, found, test)
            yield from map(Paragraph, filter(None, [_other_contrasts(result, found)]))

    def describe(self, result: Result, found: PathwayTests, cite: Citations) -> Iterator[str]:
        source = _source(found)
        source += "" if found.own_sets else f" (release 2022-07-01) {cite(_ONTOLOGY)}"
        by_hand = sum(len(block.corrected_genes) for block in result.cohort.blocks)
        unmapped = [
            feature.label
            for block in result.cohort.blocks
            if any(gene.symbol for gene in genes_of(block))
            for feature, gene in zip(block.features, genes_of(block), strict=True)
            if not (gene.symbol or feature.region)
        ]
        yield from (
            f"The findings were tested for enrichment in gene sets of {source}, against the "
            f"measured genes, at a false discovery rate of {FDR}.",
            Detail(
                f"The measures were mapped to {counted(len(found.genes), 'gene')}, which were "
                f"the background for {counted(len(found.names), 'set')}."
            ),
            Detail(f"No gene was found for {some_of(unmapped, 'measure', 4)}.") if unmapped else "",
            Detail(f"The gene of {counted(by_hand, 'measure')} was set by hand.")
            if by_hand
            else "",
            Detail(
                f"A set needed {FEWEST_MEASURED} measured genes, and sets whose measured genes had "
                f"a Jaccard index of {MUCH_THE_SAME} or more counted as one."
            ),
            Detail(
                "Each set was tested for its share of the findings by a one-sided Fisher test, "
                "extended by a random shift of the whole set that allows for the correlation among "
                "its proteins."
            ),
            Detail(
                "Gene sets were tested separately in the findings of each comparison. Their false "
                "discovery rate was multiplied by the share with any enriched set, among the "
                f"comparisons with findings {cite(_FAMILIES)}."
            )
            if len(_tests_of(result, found)) > 1
            else "",
        )

    def results(self, result: Result, found: PathwayTests) -> Iterator[str]:
        if not (found.names and any(test.found.any() for test in _tests_of(result, found))):
            return
        sets = f"{counted(len(found.names), 'set')} of {_source(found)}"
        background = f"with the {len(found.genes):,} genes that matched a measure as background"
        if not (enriched := _enriched(result, found)):
            yield f"None of {sets} was enriched in the findings, {background}."
            return
        named = 3 if len(enriched) < 3 else 2
        for test in enriched[:_MOST_CONTRASTS]:
            passing = _passing(test)
            names = "; ".join(
                f"“{found.names[k]}” ({len(_members(found, test, k))} of {found.sizes[k]} genes"
                f"{_direction(result, found, test, k)}, {q_equals(test.q[k])})"
                for k in passing[:named]
            )
            among = f"of {sets}, {background}" if test is enriched[0] else "of these sets"
            lead = ", led by" if len(passing) > named else ":"
            yield (
                f"The {_findings(result, found, test)} were enriched for {len(passing):,} {among}"
                f"{lead} {names}."
            )
        yield from filter(None, [_other_contrasts(result, found)])

    def summary(self, result: Result, found: PathwayTests) -> object:
        tests = [test for test in found.tests if test.component == 1]
        each = {test.contrast: [found.names[k] for k in _passing(test)] for test in tests}
        enriched = [*dict.fromkeys(name for names in each.values() for name in names)]
        counts = {"genes": len(found.genes), "sets": len(found.names), "enriched": enriched}
        return counts if "" in each else counts | {"by_contrast": each}

    def file_rows(self, result: Result, found: PathwayTests) -> list[list[Cell]]:
        rows: list[list[Cell]] = [["pathway", "p", "q", "id", "findings", "measured", "expected"]]
        rows[0] += ["genes", "p_fisher", "correlation", "also", "component", "contrast"]
        for test in (each for each in found.tests if each.found.any() or not each.contrast):
            is_finding = test.found
            for k in np.argsort(test.p, kind="stable"):
                own, size = found.sets[k][is_finding[found.sets[k]]], found.sizes[k]
                rows.append([found.names[k], test.p[k], test.q[k], found.codes[k], len(own), size])
                rows[-1] += [size * is_finding.mean(), " ".join(found.genes[g] for g in own)]
                rows[-1] += [test.p_fisher[k], test.correlation[k], found.also[k], test.component]
                rows[-1] += [test.contrast]
        return rows


def _source(found: PathwayTests) -> str:
    """Return the collection's name. A file's own name may not be shown, so its sets tell."""
    if not found.own_sets:
        return "the Gene Ontology"
    texts = [*map(" ".join, zip(found.codes, found.names, strict=True))]
    known = (
        name
        for name, pattern in _COLLECTIONS.items()
        if texts and all(re.search(pattern, text, re.IGNORECASE) for text in texts)
    )
    return next(known, "the supplied collection")


def _tests_of(result: Result, found: PathwayTests) -> list[Enrichment]:
    """Return the result's tests: the enriched first, and of those the ones against controls."""

    def rank(test: Enrichment) -> tuple[bool, bool, float]:
        best = test.q.min(initial=1)
        return best > FDR, _is_between_later_groups(result, test), best

    return sorted((t for t in found.tests if t.component == component_of(result)), key=rank)


def _is_between_later_groups(result: Result, test: Enrichment) -> bool:
    levels = _contrast(result, test).levels if test.contrast else ()
    return bool(levels) and result.cohort.groups[0] not in levels


def _enriched(result: Result, found: PathwayTests) -> list[Enrichment]:
    return [test for test in _tests_of(result, found) if len(_passing(test))]


def _contrast(result: Result, test: Enrichment) -> Contrast:
    effects: Effects = result.evidence[EffectSizes.key]
    return effects.term(test.contrast)


def _whose(result: Result, found: PathwayTests, test: Enrichment) -> str:
    """Return words such as " for AD vs CN", if there are several contrasts to tell apart."""
    return f" for {_contrast(result, test).label}" if test.contrast and len(found.tests) > 1 else ""


def _findings(result: Result, found: PathwayTests, test: Enrichment) -> str:
    return f"findings{_whose(result, found, test)}"


def _direction(result: Result, found: PathwayTests, test: Enrichment, number: int) -> str:
    """Return words such as ", 7 higher in AD and 1 lower", if the contrast is between groups."""
    findings = findings_of(result)
    if not (findings and test.contrast and findings.effects.scale.kind == "level"):
        return ""
    if not ((term := _contrast(result, test)).levels and term.is_overall):
        return ""
    genes, signs = measured_genes(result.cohort), Counter[frozenset[bool]]()
    passing = {place for row in findings.lists[test.contrast] for place in row.places}
    for gene in found.sets[number][test.found[found.sets[number]]]:
        places = passing.intersection(genes.get(found.genes[gene], ()))
        signs[frozenset(findings.effect_at(at, test.contrast).size > 0 for at in places)] += 1
    counts = {way: signs[frozenset([way == "higher"])] for way in ("higher", "lower")}
    ways = (f"{'all' if n == signs.total() else n} {way}" for way, n in counts.items() if n)
    return (words := " and ".join(ways)) and f", {words} in {term.level_names[0]}"


def _other_contrasts(result: Result, found: PathwayTests) -> str:
    """Return the sentences on the contrasts whose pathways a report does not show."""
    if len(tests := _tests_of(result, found)) < 2:
        return ""
    more = [_contrast(result, test).label for test in _enriched(result, found)[_MOST_CONTRASTS:]]
    none = [_contrast(result, test).label for test in tests if not len(_passing(test))]
    return sentences(
        f"The Excel report has the enriched sets for {some_of(more, 'list')}." if more else "",
        f"No set was enriched for {some_of(none, 'list')}." if none else "",
    )


def _page(result: Result, found: PathwayTests, test: Enrichment) -> Iterator[Content]:
    source, findings = _source(found), _findings(result, found, test)
    if not test.found.any():
        yield Paragraph(f"No protein is among the {findings}, so no pathway could be enriched.")
    elif not len(shown := _passing(test)[:_MOST_SHOWN]):
        yield Paragraph(
            f"No pathway was enriched: none of the {counted(len(found.names), 'set')} of "
            f"{source} has clearly more than its share of the "
            f"{counted(int(test.found.sum()), 'gene')} among the {findings}, out of the "
            f"{len(found.genes):,} that were measured."
        )
    else:
        caption = (
            f"Sets of {source} that have more than their share of the findings, among the "
            f"{len(found.genes):,} measured genes. Sets overlap, so several may be one result."
        )
        yield Plot(partial(_chart, result, found, test, shown), caption)
        yield _table(found, test, shown, _whose(result, found, test))


def _passing(test: Enrichment) -> Ints:
    return np.argsort(test.p, kind="stable")[: np.sum(test.q <= FDR)]


def _members(found: PathwayTests, test: Enrichment, number: int) -> list[str]:
    """Return a set's findings, each with its gene if it is not named by that."""
    pairs = ((test.measures[gene], found.genes[gene]) for gene in found.sets[number])
    return [name if gene in name else f"{name} ({gene})" for name, gene in pairs if name]


def _table(found: PathwayTests, test: Enrichment, shown: Ints, whose: str) -> TextTable:
    passing = len(_passing(test))
    rows = [
        (
            found.names[k],
            listing(members := _members(found, test, k), 100),
            f"{len(members):,} of {found.sizes[k]:,}",
            f"{found.sizes[k] * test.found.mean():.1f}",
            p_text(test.q[k]),
        )
        for k in shown
    ]
    title = f"Pathways{whose}: {passing:,} of {len(found.names):,} are enriched"
    title += f", and these are the first {len(rows)}" if len(rows) < passing else ""
    footnote = (
        f"Of the {len(found.genes):,} measured genes, {test.found.sum():,} are findings. Expected "
        "is how many of a set's measured genes would then be findings by chance. A set was tested "
        f"if it had {FEWEST_MEASURED} measured genes, and sets with much the same ones counted as "
        "one. The Excel report lists every set, with those that it stands for."
    )
    columns = "Pathway", "Its findings", "Findings", "Expected", "q"
    return TextTable(title, columns, rows, footnote, text_columns=2)


def _chart(result: Result, found: PathwayTests, test: Enrichment, shown: Ints) -> Chart:
    dots = []
    for k in shown:
        members, name, q = _members(found, test, k), found.names[k], test.q[k]
        fold = len(members) / found.sizes[k] / test.found.mean()
        words = f"{name}: {q_equals(q)}. {listing(members, 12)}"
        dots.append(Dot(name, fold, len(members), -np.log10(max(q, 1e-300)), words))
    title = result.labelled(f"The enriched pathways{_whose(result, found, test)}")
    return DotChart(title, dots, "Findings, as a multiple of those expected")
