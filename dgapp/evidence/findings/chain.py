"""The gene question's findings: their sentence, diagram, table of tests and chain.csv."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from functools import partial

import numpy as np

from dgapp.core.cohort import Cohort
from dgapp.core.executor import Executor
from dgapp.core.monitor import Monitor
from dgapp.core.notice import counted, full_listing, listing, sentences
from dgapp.core.records import record
from dgapp.crossval.model import Result
from dgapp.evidence.findings import finding
from dgapp.evidence.findings.chain_test import ChainLink, chain_test
from dgapp.evidence.findings.effects import TARGET, Effects
from dgapp.evidence.findings.finding import MOST_NAMED, Finding, Findings, Question, noun_for
from dgapp.evidence.findings.measures import Measures
from dgapp.evidence.findings.plots import forest_plot
from dgapp.evidence.findings.verdicts import FDR, Verdict
from dgapp.parts.charts import ChainChart, ChainGroup, Named
from dgapp.parts.citations import Citations
from dgapp.parts.content import Content, Plot
from dgapp.parts.csv_text import Cell
from dgapp.parts.tables import TextTable, p_text

_MOST_REPORTED = 40
_NONE_APART = "No link beyond that shift was confirmed."
_FEWEST_FOR_SHIFT, _FEWEST_FOR_BRAIN = 10, 20  # that were tested


@record("chain")
class ChainLinks:
    links: tuple[ChainLink, ...]


class Chain(Question[ChainLinks]):
    key, name, question = "chain", "Tests", "Which regions go with both the gene and the diagnosis?"
    file_name, needs_target = "chain.csv", True

    def compute(self, result: Result, monitor: Monitor, executor: Executor) -> ChainLinks:
        monitor.stage("Testing each region")
        return ChainLinks(chain_test(Measures.of(result), monitor))

    def findings(self, result: Result, found: ChainLinks, effects: Effects) -> Findings:
        cohort, places = result.cohort, result.cohort.places
        rows = [_finding(cohort, link, places[link.feature.key], effects) for link in found.links]
        leading, named, sentence = _answer(cohort, rows, found.links)
        p = np.array([(link.gene.p, link.disease.p) for link in found.links])
        sentence = sentences(sentence, finding.untested(cohort, *p.T))
        return Findings(
            result,
            effects,
            rows,
            leading,
            named,
            [(row.region or row.feature).name for row in named],
            sentence,
            _kind(cohort),
            TARGET,
            "Seen in" if any(len(row.places) > 1 for row in rows) else "",
            _legend(cohort),
            finding.silent_blocks(result, effects.p_cautious[:, 0]),
        )

    def content(self, result: Result, found: ChainLinks) -> Iterator[Content]:
        if linked := [link for link in found.links if link.verdict != "neither"]:
            yield _diagram(result.cohort, found.links)
            title = f"The chain test: {len(linked):,} of {len(found.links):,} have a link"
            if len(linked) > _MOST_REPORTED:
                title += f", of which the first {_MOST_REPORTED}"
            yield _table(title, result.cohort, linked[:_MOST_REPORTED])

    def plots(self, findings: Findings) -> Iterator[Plot]:
        yield forest_plot(findings)

    def views(self, result: Result, found: ChainLinks) -> dict[str, Content]:
        cohort, links = result.cohort, found.links
        table = _table("The chain test", cohort, links)
        return {"Diagram": _diagram(cohort, links), "Tests": table}

    def describe(self, result: Result, found: ChainLinks, cite: Citations) -> str:
        cohort, noun, name = result.cohort, noun_for(result.cohort), result.cohort.target_name
        fdr = f"a false discovery rate of {FDR} {cite(finding.BENJAMINI_HOCHBERG)}"
        if result.from_first_release:
            who = "" if cohort.families is None else ", in one person of each family"
            return (
                f"Each {noun} was tested across its blocks for association with {name}, and with "
                f"diagnosis given {name}, by Wilks' lambda with Rao's F{who}. It was linked to "
                f"both if the larger p-value passed at {fdr}."
            )
        across = " across its blocks" if len(cohort.places) < cohort.feature_count else ""
        if len(cohort.groups) == 1:
            tested = f"Each {noun} was tested{across} for association with {name}, at {fdr}."
            return sentences(tested, finding.describe_tests(cohort))
        return sentences(
            f"Each {noun} was tested{across} for association with {name}, with diagnosis given "
            f"{name}, and with {name} given diagnosis.",
            finding.describe_tests(cohort),
            f"A {noun} was linked to both if the larger of the first two p-values passed at {fdr}, "
            "and also within diagnosis if the largest of all three did. To tell single "
            f"{noun}s from an overall shift, the first two tests were repeated given each block's "
            "mean.",
        )

    def file_rows(self, result: Result, found: ChainLinks) -> list[list[Cell]]:
        def names(*tests: str) -> list[str]:
            return [f"{n}_{test}" for test in tests for n in ("wilks", "f", "df1", "df2", "p", "q")]

        rows: list[list[Cell]] = [["region", "verdict", *names("gene", "disease"), "q_both"]]
        rows[0] += ["people"]
        if not result.from_first_release:
            rows[0] += ["within_diagnosis", *names("within"), "q_within_diagnosis"]
            rows[0] += ["beyond_level", "p_beyond_level", "q_beyond_level"]
        for link in found.links:
            name = (link.feature.region or link.feature).name
            tests = *astuple(link.gene), *astuple(link.disease)
            rows.append([name, link.verdict, *tests, link.q_both, link.people])
            if link.within:
                within, beyond = str(link.within_diagnosis).lower(), str(link.beyond_level).lower()
                rows[-1] += [within, *astuple(link.within), link.q_within_diagnosis]
                rows[-1] += [beyond, link.p_beyond_level, link.q_beyond_level]
        return rows


def _kind(cohort: Cohort) -> str:
    return "gene" if cohort.genotyping else "target"


def _legend(cohort: Cohort) -> str:
    kind = _kind(cohort)
    rate = f"q is the p-value corrected for a false discovery rate, and links count at {FDR}."
    if len(cohort.groups) == 1:
        return rate
    return (
        f"“Both” means linked to the {kind}, and to the diagnosis given the {kind}. “Within "
        f"diagnosis” adds that the link to the {kind} holds among people with the same diagnosis, "
        f"which that of a mere consequence of the diagnosis would not. {rate}"
    )


def _finding(
    cohort: Cohort, link: ChainLink, places: Sequence[tuple[int, int]], effects: Effects
) -> Finding:
    own = {place: effects.of(place, TARGET) for place in places}
    ordered = sorted(places, key=lambda place: -np.nan_to_num(abs(own[place].in_sds[0])))
    verdict, note, remark = Verdict.of(*link.q_values), "", ""
    if verdict.has_partner and len(places) > 1:
        seen = {b: effect.size for (b, _), effect in own.items() if effect.q <= FDR}
        note = ", ".join(cohort.blocks[b].name for b in seen) or "No block alone"
        known = sum(not np.isnan(effect.size) for effect in own.values())
        remark = _in_which_blocks(cohort, seen, known, link.stronger)
    q = verdict.deciding(*link.q_values)
    return Finding(link.feature.key, link.feature, tuple(ordered), verdict, q, note, remark)


def _in_which_blocks(
    cohort: Cohort, seen: Mapping[int, float], blocks: int, stronger: Sequence[tuple[int, int]]
) -> str:
    """Return where the target's effect is seen. Only a significant difference is called one.

    `seen` has the effects that pass, by block, and `blocks` counts those that have an estimate.
    """
    names, effect = [block.name for block in cohort.blocks], f"The {_kind(cohort)}'s effect"
    if not seen:
        return f"{effect} shows in the blocks together, but in none alone."
    where = full_listing(f"{names[b]} ({'lower' if e < 0 else 'higher'})" for b, e in seen.items())
    weaker = {a: [names[b] for first, b in stronger if first == a] for a in seen}
    if len(seen) == 1 and 0 < len(*weaker.values()) == blocks - 1:
        return f"{effect} is specific to {where}."
    text = f"{effect} is {'shared by' if len(seen) > 1 else 'seen in'} {where}"
    if more := [f"in {names[a]} than in {full_listing(own)}" for a, own in weaker.items() if own]:
        return f"{text}, and is stronger {full_listing(more)}."
    return f"{text}, with no significant difference in size." if blocks > 1 else f"{text}."


def _answer(
    cohort: Cohort, rows: Sequence[Finding], links: Sequence[ChainLink]
) -> tuple[list[Finding], list[Finding], str]:
    """Return the best tier that has any, those that are named, and the sentence that does so."""
    noun, name = noun_for(cohort), cohort.target_name
    again = "the gene" if cohort.genotyping else name
    by_verdict = {verdict: [row for row in rows if row.verdict is verdict] for verdict in Verdict}

    def naming(own: Sequence[Finding], linked: str) -> str:
        names = full_listing(row.label for row in own[:MOST_NAMED])
        lead = ", led by" if len(own) > MOST_NAMED else ":"
        return f"{counted(len(own), f'{noun} is', f'{noun}s are')} {linked}{lead} {names}."

    if len(cohort.groups) == 1:
        own = by_verdict[Verdict.PARTNER]
        text = naming(own, f"linked to {name}") if own else f"No {noun} was linked to {name}."
        return own, own[:MOST_NAMED], text
    within, weaker = by_verdict[Verdict.WITHIN], by_verdict[Verdict.BOTH]
    both, linked = within + weaker, f"linked to both {name} and the diagnosis"
    beyond = [row for row, link in zip(rows, links, strict=True) if link.beyond_level]
    if len(rows) >= _FEWEST_FOR_SHIFT and 2 * len(both) > len(rows) and 2 * len(beyond) < len(both):
        brain = noun == "region" and len(rows) >= _FEWEST_FOR_BRAIN
        whole = "the whole brain" if brain else f"the {noun}s as a whole"
        text = (
            f"{name} and the diagnosis both go with a shift of {whole}: {len(both):,} of "
            f"{len(rows):,} {noun}s are linked to both."
        )
        apart = naming(beyond, "linked beyond that shift") if beyond else _NONE_APART
        return both, beyond[:MOST_NAMED], sentences(text, apart)
    if within:
        text = naming(within, f"{linked}, and to {again} even among people with the same diagnosis")
        return within, within[:MOST_NAMED], text
    if weaker:
        caution = (
            f"The diagnosis alone could explain this, since no link to {again} was confirmed "
            "among people with the same diagnosis."
        )
        pairs = zip(rows, links, strict=True)
        if also := [r.label for r, k in pairs if r in weaker and k.within and k.within.q <= FDR]:
            caution = (
                "None passed all three tests together, so the diagnosis alone could explain them, "
                f"though {listing(also, 3)} went with {again} within diagnosis too."
            )
        return weaker, weaker[:MOST_NAMED], sentences(naming(weaker, linked), caution)
    return [], [], sentences(f"No {noun} was {linked}.", finding.single_links(rows, noun, again))


def _diagram(cohort: Cohort, links: Sequence[ChainLink]) -> Plot:
    kind, groups = _kind(cohort), list[ChainGroup]()
    for verdict in list(Verdict)[:-1]:
        own = [link.feature for link in links if Verdict.of(*link.q_values) is verdict]
        if own or (verdict is Verdict.BOTH and not groups):
            sides = verdict.has_partner, verdict.has_disease
            names = [Named(feature.key, feature.label) for feature in own]
            number = list(Verdict).index(verdict)
            groups.append(ChainGroup(finding.verdict_words(verdict, kind), number, names, *sides))
    title = cohort.labelled(f"What each {noun_for(cohort)} is linked to")
    caption = (
        f"The chain test. No verdict shows that the {kind} acts through a {noun_for(cohort)}, and "
        "“only” means that the other link was not detected."
    )
    return Plot(partial(ChainChart, title, groups, cohort.target_name), caption, 440)


def _table(title: str, cohort: Cohort, links: Sequence[ChainLink]) -> TextTable:
    kind = _kind(cohort)
    columns = [noun_for(cohort).capitalize(), "Linked to", f"q, {kind}", "q, diagnosis", "q, both"]
    columns += ["q, all three", "q, beyond mean"] if links[0].within else []
    rows = [
        (
            link.feature.label,
            finding.verdict_words(Verdict.of(*link.q_values), kind),
            *map(p_text, (*link.q_values, link.q_beyond_level)),
        )[: len(columns)]
        for link in links
    ]
    footnote = sentences(
        _legend(cohort),
        finding.POSSIBLY_BOTH,
        "“Beyond mean” is for both links, given each block's mean." if links[0].within else "",
    )
    return TextTable(title, columns, rows, footnote, text_columns=2)
