"""A question that one test of each measure answers. Its list, charts and sentences follow."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.cohort import Cohort
from dgapp.core.executor import Executor
from dgapp.core.monitor import Monitor
from dgapp.core.notice import (
    InputError,
    capitalised,
    counted,
    full_listing,
    sentences,
    share_of,
)
from dgapp.core.settings import Analysis
from dgapp.crossval.checks import check_answered
from dgapp.findings.effect_sizes import EffectSizes
from dgapp.findings.effects import Effects
from dgapp.findings.finding import MOST_NAMED, NO_LINK, Finding, Findings
from dgapp.findings.measures import Measures, Place, design_of
from dgapp.findings.naming import in_a_sentence
from dgapp.findings.plots import EFFECT, forest_plot, volcano
from dgapp.findings.reported import Found
from dgapp.findings.result import Result
from dgapp.findings.testing import FDR, corrected
from dgapp.parts.charts import Chart
from dgapp.parts.content import Plot
from dgapp.prepare.logarithm import check_logarithms
from dgapp.questions.question import Headline, Question
from dgapp.stats.association import simes
from dgapp.stats.least_squares import Covariates

_SPARE_PEOPLE = 8  # beyond the number of terms
_MOST_UNTESTED = 8  # that are named
_MOST_VOLCANOES = 2  # in the main report
_VOLCANO = (
    "Each point is a measure that could be tested. Findings that pass in this comparison "
    f"(q ≤ {FDR}) are coloured. q rests on a cautious p, which can be larger than the one shown."
)
_LEGEND = f"q is the p-value corrected for a false discovery rate of {FDR}. * marks a finding."


class MassUnivariate(Question[Found]):
    @abstractmethod
    def estimate(
        self,
        measures: Measures,
        places: Sequence[Place],
        analysis: Analysis,
        monitor: Monitor,
        executor: Executor,
    ) -> Effects:
        """Return the effects in these measures."""

    @abstractmethod
    def claims(self, result: Result, effects: Effects) -> str:
        """Return what completes "Three measures were ...", such as "associated with age"."""

    def test(
        self,
        measures: Measures,
        effects: Effects,
        analysis: Analysis,
        monitor: Monitor,
        executor: Executor,
    ) -> Found | None:
        """Return the record of any further tests."""
        return None

    def tested(self, effects: Effects) -> Sequence[str]:
        """Return the contrasts that can make a finding."""
        return effects.contrasts

    def omnibus_p(self, effects: Effects) -> Floats:
        """Return each measure's cautious p-value that any tested contrast has an effect."""
        columns = [*map(effects.contrasts.index, self.tested(effects))]
        return simes(effects.p_cautious[:, columns].T)

    def ranking(self, effects: Effects) -> Floats:
        """Return what the measures are listed by, from the lowest up."""
        return self.omnibus_p(effects)

    def check(self, cohort: Cohort) -> None:
        check_answered(cohort)
        check_logarithms(cohort)
        for block in cohort.blocks:
            design = design_of(cohort, block.covariates)[block.has_values]
            if len(design) < (
                needed := Covariates(design).rank + len(cohort.groups) + _SPARE_PEOPLE
            ):
                cause = f"{len(design):,} participants with {block.name} are too few, since"
                remedy = "Use fewer covariates, sites or plates, or leave the block out."
                raise InputError("too-few-people", f"{cause} its model needs {needed}.", remedy)

    def answer(
        self, cohort: Cohort, analysis: Analysis, title: str, monitor: Monitor, executor: Executor
    ) -> Result:
        self.check(cohort)
        monitor.stage("Estimating each measure's effects")
        measures = Measures(cohort)
        effects = self.estimate(measures, measures.places, analysis, monitor, executor)
        own = {
            self.key: self.test(measures, effects, analysis, monitor, executor),
            EffectSizes.key: effects,
        }
        return Result(
            title, analysis, cohort, (tuple(measures.steps),), cohort.notices, evidence=own
        )

    def findings(self, result: Result, found: Found, effects: Effects) -> Findings:
        """A finding passes over all the tested contrasts, and in the one that it is shown with."""
        cohort, tested, p = result.cohort, self.tested(effects), self.omnibus_p(effects)
        order = np.nan_to_num(self.ranking(effects), nan=np.inf)
        clearest, rows = effects.clearest(tested), []
        for k, q in sorted(enumerate(corrected(p).tolist()), key=lambda each: order[each[0]]):
            b, j = place = tuple(effects.places[k].tolist())
            feature, contrast = cohort.blocks[b].features[j], clearest[b, j]
            passes = q <= FDR and effects.q[k, effects.contrasts.index(contrast)] <= FDR
            own = f"{b}/{feature.key}", feature, (place,), contrast
            rows.append(Finding(*own, 0 if passes else NO_LINK, q, float(p[k])))
        rows.sort(key=lambda row: row.tier)
        leading = [row for row in rows if row.tier != NO_LINK]
        regions = len({row.region for row in rows} - {None}) == len(rows)
        findings = Findings(
            result=result,
            effects=effects,
            tested=tested,
            rows=rows,
            leading=leading,
            named=leading[:MOST_NAMED],
            top=[row.feature.name for row in leading[:MOST_NAMED]],
            sentence="",
            noun="region" if regions else "measure",
            what_they_are=self.claims(result, effects),
            tiers={0: "A finding", NO_LINK: "No finding"},
            legend=_LEGEND + " It must also pass the test of all comparisons." * (len(tested) > 1),
            test_heading="q, any" if len(tested) > 1 else "",
            on_q="A finding also passed the test of all its comparisons." * (len(tested) > 1),
        )
        return replace(findings, sentence=sentences(_answer(findings), _untested(findings)))

    def plots(self, findings: Findings) -> Iterator[Plot]:
        blocks = {findings.result.cohort.blocks[b].name: b for b in _blocks_in_order(findings)}
        choices: dict[str, Mapping[str, Any]] = {"Block": blocks, EFFECT: findings.contrasts}
        yield forest_plot(findings)
        yield Plot(partial(_volcano, findings), _VOLCANO, "Volcano", choices)

    def main_plots(self, findings: Findings) -> list[Plot]:
        """Return the first plot, and a volcano plot for each panel's commonest findings."""
        uses = Counter(
            (row.places[0][0], findings.contrast_of(row))
            for row in findings.leading
            if not row.region
        )
        large = (
            own
            for own, _ in uses.most_common()
            if len(findings.result.cohort.blocks[own[0]].features) > 20
        )
        volcanoes = [Plot(partial(_volcano, findings, *own), _VOLCANO, "Volcano") for own in large]
        return [*super().main_plots(findings), *volcanoes[:_MOST_VOLCANOES]]

    def leading_plot(self, findings: Findings) -> Plot:
        """Return the first row's own figure."""
        row = (findings.passing_as_chosen or findings.rows)[0]
        over = ", over all comparisons" * bool(findings.tested[1:] and not findings.chosen)
        caption = f"It was chosen as the clearest of those tested{over}." * bool(findings.rows[1:])
        chart = partial(self.measure_chart, findings, row.places[0], findings.contrast_of(row))
        return Plot(chart, caption)

    def title(self, cohort: Cohort) -> str:
        return self.question

    def design(self, result: Result) -> str:
        return f"tested {counted(result.cohort.feature_count, 'measure')} ({self.source(result)})"

    def source(self, result: Result) -> str:
        """Return a few words on where its measures are from."""
        return full_listing(block.name for block in result.cohort.blocks)

    def lead(self, result: Result, findings: Findings | None, claim: str | None) -> Headline:
        assert findings
        details = sentences(*self.directions(findings)) if findings.leading else ""
        return Headline(claim or findings.sentence, "", details)

    def claim(self, findings: Findings, found: Found) -> str:
        if not findings.leading:
            return ""
        return f"{_how_many(findings)}." if findings.rows[1:] else findings.sentence

    def counts(self, findings: Findings, found: Found) -> tuple[str, str]:
        first = f"{_how_many(findings)} (false discovery rate {FDR})."
        first = first if findings.rows[1:] else _answer(findings)
        return first, sentences(by_contrast(findings), _untested(findings))

    def limitations(self, result: Result, findings: Findings | None) -> Iterator[str]:
        if findings and not findings.leading:
            yield "A result that is not significant does not show that there is no effect."


def _how_many(findings: Findings) -> str:
    count, tested = len(findings.leading), len(findings.rows)
    if count == tested:
        return f"{capitalised(share_of(count, count, findings.noun))} were {findings.what_they_are}"
    many = f"{count:,} were" if count > 1 else "1 was" if count else "none was shown to be"
    return f"Of {counted(tested, findings.noun)}, {many} {findings.what_they_are}"


def by_contrast(findings: Findings) -> str:
    """Return a sentence that counts the findings of each contrast, if there are a few of those."""
    if not (findings.leading and 1 < len(findings.tested) <= 6):
        return ""
    own = findings.lists.items()
    counts = (f"{len(rows) or 'none'} for {findings.contrast_label(each)}" for each, rows in own)
    return f"Among them, the number with a significant effect was {full_listing(counts)}."


def _answer(findings: Findings) -> str:
    count, noun, claims = len(findings.leading), findings.noun, findings.what_they_are
    tested = counted(len(findings.rows), noun)
    if not findings.rows[1:]:
        name = capitalised(in_a_sentence(findings.rows[0]))
        return f"{name} was {'' if count else 'not shown to be '}{claims}."
    if not count:
        return f"None of the {tested} was shown to be {claims}."
    uses = Counter(row.label for row in findings.rows)
    names = full_listing(
        f"{row.label} ({findings.block_of(row)})" if uses[row.label] > 1 else row.label
        for row in findings.named
    )
    lead = ", led by" if count > len(findings.named) else ":"
    many = capitalised(share_of(count, len(findings.rows), noun))
    return f"{many} {'were' if count > 1 else 'was'} {claims}{lead} {names}."


def _untested(findings: Findings) -> str:
    reasons: dict[str, list[str]] = {}
    for row in (row for row in findings.rows if np.isnan(row.p)):
        why = findings.effects.remark(row.places[0])
        reasons.setdefault(f"since {why}" if why else "for lack of variation", []).append(row.label)
    return sentences(
        *(
            f"{counted(len(names), findings.noun)} could not be tested, {why}"
            f"{', among them' if names[_MOST_UNTESTED:] else ':'} "
            f"{full_listing(names[:_MOST_UNTESTED])}."
            for why, names in reasons.items()
        )
    )


def _blocks_in_order(findings: Findings) -> list[int]:
    """Return the blocks with the most findings first."""
    uses = Counter(row.places[0][0] for row in findings.leading or findings.rows[:1])
    return sorted(range(len(findings.result.cohort.blocks)), key=lambda b: -uses[b])


def _volcano(findings: Findings, block: int | None = None, contrast: str = "") -> Chart:
    block = _blocks_in_order(findings)[0] if block is None else block
    return volcano(findings, [block], contrast or findings.contrast)
