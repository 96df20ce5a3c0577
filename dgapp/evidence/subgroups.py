"""Do the findings differ by sex, or by another category?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort, Covariate
from dgapp.core.executor import Executor
from dgapp.core.monitor import Monitor
from dgapp.core.names import CategoryName, ColumnName, ContrastName
from dgapp.core.notice import InputError, counted, full_listing, listing
from dgapp.core.records import record
from dgapp.core.settings import Analysis, Setting
from dgapp.crossval.model import Result
from dgapp.evidence.findings.effects import (
    TARGET,
    Effect,
    contrast_words,
    linear_models,
    target_step,
)
from dgapp.evidence.findings.finding import FROM_FIRST_RELEASE
from dgapp.evidence.findings.measures import Measures
from dgapp.evidence.findings.questions import findings_of
from dgapp.evidence.findings.verdicts import FDR, corrected
from dgapp.evidence.kind import Evidence
from dgapp.parts.citations import Citations
from dgapp.parts.content import Content, Paragraph
from dgapp.parts.tables import TextTable, p_text, q_equals
from dgapp.readers.spelling import fold
from dgapp.stats.least_squares import Nuisance
from dgapp.stats.robust import AddedTerms

MOST_LEVELS, FEWEST_IN_LEVEL = 6, 10
_MOST_LISTED = 40
_NO_CATEGORY = (
    f"The study has no column with 2 to {MOST_LEVELS} categories of at least {FEWEST_IN_LEVEL} "
    "people. Add one, such as sex, as a covariate or to Table 1, and run again."
)


@record("subgroups")
class Interactions:
    """The arrays have a row for each finding, and those from `size` on a column for each level."""

    column: ColumnName
    levels: tuple[CategoryName, ...]
    people: tuple[int, ...]  # in each level
    contrast: ContrastName
    places: Ints
    logged: tuple[bool, ...]
    p: Floats
    size: Floats
    low: Floats
    high: Floats


class Subgroups(Evidence[Interactions]):
    key, name, question = "subgroups", "Subgroups", "Do the findings differ by sex, or otherwise?"
    setting: Setting[str | None] = Setting(
        "differs_by",
        "Compare by",
        "Each finding's effect is estimated in each category, and the difference between them is "
        "tested. An effect that is significant in one category and not in another is not yet a "
        "difference.",
        str,
        None,
    )
    action = "Compare them"

    def obstacle(self, result: Result) -> str:
        if result.from_first_release:
            return FROM_FIRST_RELEASE
        return "" if categories(result.cohort) else _NO_CATEGORY

    def check(self, cohort: Cohort, analysis: Analysis) -> None:
        if (name := analysis[self.setting]) is not None:
            _category(cohort, name)

    def options(self, result: Result) -> dict[str, str]:
        return {each.name: each.name for each in categories(result.cohort)}

    def suggestion(self, result: Result) -> Sequence[str]:
        names = self.options(result)
        return sorted(names, key=lambda name: not any(w in fold(name) for w in ("sex", "gender")))

    def compute(self, result: Result, monitor: Monitor, executor: Executor) -> Interactions:
        monitor.stage("Comparing the findings between the categories")
        findings, measures = findings_of(result), Measures.of(result)
        assert findings
        by = _category(result.cohort, result.analysis[self.setting] or "")
        rows = findings.leading if findings.contrast else []
        places = [row.places[0] for row in rows]
        p, size, half = _compare(measures, places, by, findings.contrast, monitor)
        return Interactions(
            by.name,
            by.levels,
            tuple(by.counts.values()),
            findings.contrast,
            np.array(places, dtype=np.intp).reshape(-1, 2),
            tuple(bool(measures.logged[b][j]) for b, j in places),
            p,
            size,
            size - half,
            size + half,
        )

    def content(self, result: Result, found: Interactions) -> Iterator[Content]:
        if not len(found.places):
            yield Paragraph(f"There were no findings with an effect to compare by {found.column}.")
            return
        cohort, q, rows = result.cohort, corrected(found.p), []
        step = target_step(cohort) if found.contrast == TARGET else 1
        for k in np.argsort(np.nan_to_num(q, nan=1) > FDR, kind="stable")[:_MOST_LISTED]:
            block, ends = cohort.blocks[found.places[k, 0]], (found.size, found.low, found.high)
            effects = (
                Effect(size, low, high, 1, 1, 1, found.logged[k], 0, step).text
                for size, low, high in zip(*(each[k] for each in ends), strict=True)
            )
            label = block.features[found.places[k, 1]].label
            rows.append((label, block.name, *effects, p_text(found.p[k]), p_text(q[k])))
        levels = (f"{name} (n = {n:,})" for name, n in zip(found.levels, found.people, strict=True))
        title = _title(found.column, q)
        footnote = (
            f"Effects {contrast_words(cohort, found.contrast)}, with 95% confidence intervals, in "
            "each measure's own units or in percent. p tests the interaction, and q corrects it "
            "over the findings. A difference that is not significant may still exist: an "
            "interaction needs about four times as many people as an effect of its size."
        ) + (f" The first {len(rows)} are listed." if len(rows) < len(q) else "")
        columns = cohort.noun.capitalize(), "Block", *levels, "p", "q"
        yield TextTable(title, columns, rows, footnote, text_columns=2)

    def describe(self, result: Result, found: Interactions, cite: Citations) -> str:
        return (
            f"Each finding's effect was also estimated by {found.column} "
            f"({full_listing(found.levels)}), with every covariate's effect free to differ too. "
            "The interactions were tested, and corrected for a false discovery rate."
        )

    def results(self, result: Result, found: Interactions) -> Iterator[str]:
        q, blocks = corrected(found.p), result.cohort.blocks
        if not (tested := int(np.sum(~np.isnan(q)))):
            return
        names = [
            f"{blocks[b].features[j].label} ({q_equals(own)})"
            for (b, j), own in zip(found.places.tolist(), q, strict=True)
            if own <= FDR
        ]
        if names:
            where = f"{len(names):,} of {counted(tested, 'finding')}"
            yield f"The effect differed by {found.column} in {where}: {listing(names, 6)}."
        else:
            smallest = q_equals(np.nanmin(q))
            yield f"No interaction with {found.column} was significant (smallest {smallest})."

    def summary(self, result: Result, found: Interactions) -> object:
        def plain(values: Floats) -> list[float | None]:
            return [None if np.isnan(each) else each for each in values.tolist()]

        blocks, tests = result.cohort.blocks, np.column_stack([found.p, corrected(found.p)])
        rows = [
            {"block": blocks[b].name, "feature": blocks[b].features[j].name}
            | dict(zip("pq", plain(tests[k]), strict=True))
            | {"effect": plain(found.size[k]), "low": plain(found.low[k])}
            | {"high": plain(found.high[k])}
            for k, (b, j) in enumerate(found.places.tolist())
        ]
        about = {"column": found.column, "levels": found.levels, "contrast": found.contrast}
        return about | {"findings": rows}


def _title(column: str, q: Floats) -> str:
    differing, untested = int(np.sum(q <= FDR)), int(np.isnan(q).sum())
    count = counted(len(q) - untested, "finding")
    if untested == len(q):
        return f"The findings could not be compared by {column}, as too few people differ in each"
    title = f"No significant difference by {column} in the {count}"
    if differing:
        title = f"{differing:,} of {count} differ{'s' if differing == 1 else ''} by {column}"
    return f"{title}, and {untested:,} could not be tested" if untested else title


def categories(cohort: Cohort) -> list[Covariate]:
    """Return the columns to compare by. People in a rare category count as having none."""
    found = []
    for column in {each.name: each for each in (*cohort.descriptors, *cohort.confounds)}.values():
        values, counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)
        common = values[counts >= FEWEST_IN_LEVEL]
        if 2 <= len(common) <= MOST_LEVELS and (column.levels or len(values) <= 3):
            names = (column.levels[int(v)] if column.levels else f"{v:g}" for v in common)
            codes = np.where(
                np.isin(column.values, common), common.searchsorted(column.values), np.nan
            )
            found.append(replace(column, values=codes, levels=tuple(names)))
    return found


def _category(cohort: Cohort, name: str) -> Covariate:
    known = categories(cohort)
    if found := [each for each in known if fold(each.name) == fold(name)]:
        return found[0]
    cause = f"The findings cannot be compared by “{name}”."
    remedy = (
        f"Name a column with 2 to {MOST_LEVELS} categories of at least {FEWEST_IN_LEVEL} people, "
        "which is among the covariates or under describe."
    )
    has = f" This study has {listing(each.name for each in known)}." if known else ""
    raise InputError("no-category", cause, remedy + has)


def _compare(
    measures: Measures,
    places: Sequence[tuple[int, int]],
    by: Covariate,
    contrast: str,
    monitor: Monitor,
) -> tuple[Floats, Floats, Floats]:
    """Return each interaction's p, and each level's effect and half of its interval.

    Every other term is free to differ between the levels too, or a covariate whose effect
    differs would pass for an interaction.
    """
    p, found = np.full(len(places), np.nan), np.full((2, len(places), len(by.levels)), np.nan)
    if not places:
        return p, found[0], found[1]
    names, terms = next(model for model in linear_models(measures.cohort) if contrast in model[0])
    known, members, tested = ~np.isnan(by.values), by.design, names.index(contrast)
    cells = members.argmax(axis=1) * len(measures.cohort.groups) + measures.cohort.diagnosis
    slopes = members * terms[:, [tested]]
    for batch in measures.batches(([place] for place in places), monitor):
        if not (own := known[batch.rows]).any():
            continue
        rows, values = batch.rows[own], batch.values[own]
        others = np.hstack([measures.design(batch.blocks), np.delete(terms, tested, axis=1)])
        crossed = (others[rows, None] * members[rows, :, None]).reshape(len(rows), -1)
        nuisance = Nuisance(members[rows], crossed)
        families = None if batch.families is None else batch.families[own]
        each, _ = AddedTerms(nuisance, slopes[rows], families).estimates(values[:, :, 0])
        found[:, batch.numbers] = each.effect, each.half_width
        shared = nuisance.plus(terms[rows][:, [tested]])
        p[batch.numbers] = (
            AddedTerms(shared, slopes[rows], families).joint_tests(values, cells[rows]).p
        )
    return p, found[0], found[1]
