"""Each finding's effect in a new cohort, beside the first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.cohort import Block, Cohort
from dgapp.core.monitor import Monitor
from dgapp.core.names import ContrastName
from dgapp.core.notice import counted
from dgapp.core.records import record
from dgapp.crossval.model import Result
from dgapp.evidence.findings.effects import (
    COLUMNS,
    TARGET,
    Effects,
    contrast_words,
    estimate_effects,
)
from dgapp.evidence.findings.finding import MOST_NAMED
from dgapp.evidence.findings.measures import Measures
from dgapp.evidence.findings.questions import findings_of
from dgapp.evidence.findings.verdicts import FDR
from dgapp.parts.csv_text import Cell
from dgapp.parts.tables import NONE, TextTable, p_text
from dgapp.prepare.logarithm import Logarithm
from dgapp.prepare.pipeline import only, replay
from dgapp.prepare.step import NOBODY
from dgapp.readers.spelling import fold_label

_MOST_LISTED = 40
_FOOTNOTE = (
    "Effects are in each cohort's own standard deviations, with 95% confidence intervals. An "
    "effect replicates if it has the same direction, and passes in the new cohort at a false "
    f"discovery rate of {FDR} over the findings. The first cohort's effects chose the findings, so "
    "expect them to be the larger."
)


@record("effects again")
class EffectsAgain:
    """The findings' effects in both cohorts, row for row, each in the block where it is largest."""

    contrast: ContrastName  # by which a finding is judged
    first: Effects
    new: Effects

    @property
    def contrasts(self) -> list[str]:
        return list(dict.fromkeys((*self.first.contrasts, *self.new.contrasts)))

    def replicates(self, row: int, contrast: str) -> bool | None:
        """Return whether an effect replicates, or None if a cohort does not have it."""
        first, new = self.first.in_row(row, contrast), self.new.in_row(row, contrast)
        if np.isnan(first.size + new.size):
            return None
        return bool(first.size * new.size > 0 and new.q <= FDR)


def effects_again(
    result: Result, new: Cohort, own: Sequence[Block], values: Sequence[Floats], monitor: Monitor
) -> EffectsAgain | None:
    """Return the effects, if there are findings.

    `own` has the new cohort's block for each of the model's, and `values` its matching columns.
    """
    findings = findings_of(result)
    if not (findings and findings.leading and findings.contrast):
        return None
    measures = Measures.of(result)
    places = [row.places[0] for row in findings.first(len(findings.leading))]
    # The same measures are logged as in the first cohort, so that the effects have one unit.
    blocks = tuple(
        replace(
            block,
            values=replay(only(steps, Logarithm), columns, NOBODY),
            covariates=counterpart.covariates,
            transform="none",
        )
        for block, counterpart, columns, steps in zip(
            measures.cohort.blocks, own, values, result.pipelines[-1], strict=True
        )
    )
    again = Measures(_with_groups_of(result.cohort, replace(new, blocks=blocks)))
    first, second = (estimate_effects(m, places, monitor, True) for m in (measures, again))
    second = replace(second, logged=first.logged, target_step=first.target_step)
    return EffectsAgain(findings.contrast, first, second)


def _with_groups_of(trained: Cohort, new: Cohort) -> Cohort:
    """Return the new cohort with the groups that both have first, spelt and ordered alike."""
    spelling = {fold_label(group): group for group in trained.groups}
    names = [spelling.get(fold_label(group), group) for group in new.groups]
    groups = tuple(dict.fromkeys((*(each for each in trained.groups if each in names), *names)))
    numbers = np.array([groups.index(name) for name in names])
    return replace(new, groups=groups, diagnosis=numbers[new.diagnosis])


def findings_sentence(cohort: Cohort, found: EffectsAgain) -> str:
    outcomes = [found.replicates(row, found.contrast) for row in range(len(found.first.places))]
    tested = [each for each in outcomes if each is not None]
    if not tested:
        why = "lacks them" if found.contrast in found.new.contrasts else "has other group names"
        return f"The findings could not be tested, since the new cohort {why}."
    untested = len(outcomes) - len(tested)
    return (
        f"The effect {contrast_words(cohort, found.contrast)} replicated for {sum(tested):,} of "
        f"{counted(len(tested), 'finding')}"
    ) + (f", and {untested:,} more could not be tested." if untested else ".")


def findings_tables(cohort: Cohort, found: EffectsAgain) -> Iterator[TextTable]:
    """Yield the findings' own effects, and then the first few's for every other pair of groups."""

    def cells(row: int, contrast: str) -> tuple[str, ...]:
        (b, j), new = found.first.places[row], found.new.in_row(row, contrast)
        outcome = {True: "Yes", False: "No", None: NONE}[found.replicates(row, contrast)]
        effects = found.first.in_row(row, contrast).sd_text, new.sd_text, p_text(new.q), outcome
        return cohort.blocks[b].features[j].label, cohort.blocks[b].name, *effects

    count, noun = len(found.first.places), cohort.noun.capitalize()
    columns = noun, "Block", "This study", "New cohort", "q", "Replicates"
    rows = [cells(row, found.contrast) for row in range(min(count, _MOST_LISTED))]
    title = f"The findings in both cohorts: effects {contrast_words(cohort, found.contrast)}"
    more = f" The first {len(rows)} of {count:,} are listed." if len(rows) < count else ""
    yield TextTable(title, columns, rows, _FOOTNOTE + more, text_columns=2)
    if pairs := [each for each in found.contrasts if each not in (TARGET, found.contrast)]:
        rows = [(c, *cells(row, c)[:-1]) for c in pairs for row in range(min(count, MOST_NAMED))]
        title = "The first findings in both cohorts: differences between the groups"
        footnote = "In standard deviations, with 95% confidence intervals. q is the new cohort's."
        yield TextTable(title, ("Groups", *columns[:-1]), rows, footnote, text_columns=3)


def findings_rows(cohort: Cohort, found: EffectsAgain | None) -> list[list[Cell]]:
    """Return the rows of effects.csv, under a row of column names."""
    earlier = (f"first_{name}" for name in COLUMNS[:3])
    rows: list[list[Cell]] = [["block", "feature", "contrast", *COLUMNS, *earlier, "replicates"]]
    for row, (b, j) in enumerate(found.first.places.tolist() if found else ()):
        assert found
        for contrast in found.contrasts:
            names = cohort.blocks[b].name, cohort.blocks[b].features[j].name, contrast
            outcome = {True: "true", False: "false", None: ""}[found.replicates(row, contrast)]
            first = found.first.in_row(row, contrast)[:3]
            rows.append([*names, *found.new.in_row(row, contrast).cells, *first, outcome])
    return rows
