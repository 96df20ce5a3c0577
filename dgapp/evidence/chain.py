"""The chain test as a kind of evidence: its diagram, its tables and chain.csv."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import partial

from dgapp.core.cohort import Cohort
from dgapp.core.executor import Executor
from dgapp.core.monitor import Monitor
from dgapp.core.records import record
from dgapp.crossval.model import Model, Result
from dgapp.evidence.chain_test import FDR, ChainLink, chain_test
from dgapp.evidence.kind import Evidence
from dgapp.parts.charts import ChainChart, ChainRow
from dgapp.parts.citations import Citations
from dgapp.parts.content import Content, Paragraph, Plot
from dgapp.parts.csv_text import Cell
from dgapp.parts.tables import TextTable, p_text
from dgapp.prepare.published import without_later_steps

_CAUTION = (
    "A region that is a mere consequence of the disease is linked to both as well, so this does "
    "not show that the gene acts through it."
)
_NO_LINK = "The chain test linked no region or measure to the target or to diagnosis."
_MOST_REPORTED = 40


@record("chain")
class ChainLinks:
    links: tuple[ChainLink, ...]


class Chain(Evidence[ChainLinks]):
    key, name, question = "chain", "Chain", "Which regions go with both the gene and the diagnosis?"
    file_name, own_tab = "chain.csv", True

    def applies(self, model: Model) -> bool:
        return model.needs_target

    def compute(self, result: Result, monitor: Monitor, executor: Executor) -> ChainLinks:
        monitor.stage("Testing each region")
        cohort = (
            without_later_steps(result.cohort) if result.analysis.as_published else result.cohort
        )
        return ChainLinks(chain_test(cohort, monitor))

    def content(self, result: Result, found: ChainLinks) -> Iterator[Content]:
        if not (linked := [link for link in found.links if link.verdict != "neither"]):
            yield Paragraph(_NO_LINK)
            return
        yield _diagram(result.cohort, found.links)
        title = f"The chain test: {len(linked):,} of {len(found.links):,} have a link"
        if len(linked) > _MOST_REPORTED:
            title += f", of which the first {_MOST_REPORTED}"
        yield _table(title, result.cohort, linked[:_MOST_REPORTED])

    def views(self, result: Result, found: ChainLinks) -> dict[str, Content]:
        cohort, links = result.cohort, found.links
        if len(cohort.groups) == 1:
            return {}
        table = _table("The chain test", cohort, links)
        return {"Diagram": _diagram(cohort, links), "Table": table}

    def describe(self, result: Result, found: ChainLinks, cite: Citations) -> str:
        cohort = result.cohort
        who = "" if cohort.families is None else f", in one person of each {cohort.cluster_name}"
        return (
            "Each region or measure was tested across its blocks for association with the target, "
            f"and with diagnosis given the target, by Wilks' lambda with Rao's F{who}. It was "
            "linked to both if the larger p-value passed the Benjamini-Hochberg procedure at 0.05."
        )

    def file_rows(self, found: ChainLinks) -> list[list[Cell]]:
        statistics = ("wilks", "f", "df1", "df2", "p", "q")
        names = [f"{name}_{test}" for test in ("gene", "disease") for name in statistics]
        rows: list[list[Cell]] = [["region", "verdict", *names, "q_both", "people"]]
        for link in found.links:
            name = (link.feature.region or link.feature).name
            tests = *astuple(link.gene), *astuple(link.disease)
            rows.append([name, link.verdict, *tests, link.q_both, link.people])
        return rows


def _diagram(cohort: Cohort, links: Sequence[ChainLink]) -> Plot:
    kind = "gene" if cohort.genotyping else "target"
    title = cohort.labelled(f"Linked to the {kind}, and to diagnosis given the {kind}")
    rows = [
        ChainRow(
            link.feature,
            link.verdict,
            f"{link.feature.label}: corrected p = {link.gene.q:.2g} for the target, and "
            f"{link.disease.q:.2g} for diagnosis given the target",
        )
        for link in links
    ]
    chart = partial(ChainChart, title, rows, cohort.target_name, kind)
    return Plot(chart, f"The chain test. {_CAUTION}", 440)


def _each_alone(link: ChainLink) -> bool:
    return link.gene.q <= FDR and link.disease.q <= FDR < link.q_both


def _table(title: str, cohort: Cohort, links: Sequence[ChainLink]) -> TextTable:
    words = {"intermediate": "Both", "gene only": "Target only", "disease only": "Diagnosis only"}
    rows = [
        (
            link.feature.label,
            "Each alone" if _each_alone(link) else words.get(link.verdict, "Neither"),
            *map(p_text, (link.gene.q, link.disease.q, link.q_both)),
        )
        for link in links
    ]
    footnote = (
        "Wilks' lambda across each region's blocks, given the covariates. Diagnosis is tested "
        "given the target too. Each q is a p-value "
        "corrected for a false discovery rate, and links count at 0.05. “Only” means that the "
        "other link was not detected, and “each alone” that both were, but not in the stricter "
        f"joint test. {_CAUTION}"
    ) + ("" if cohort.families is None else f" One person of each {cohort.cluster_name} was used.")
    columns = ("Region or measure", "Linked to", "q, target", "q, diagnosis", "q, both")
    return TextTable(title, columns, rows, footnote, text_columns=2)
