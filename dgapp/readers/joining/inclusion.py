"""Who and what is analysed, with a count of every loss.

This includes finding the columns that are only the target or the diagnosis in another coding.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import FEWEST_DESCRIBED, Block
from dgapp.core.labels import name_in_role
from dgapp.core.notice import InputError, Notice, Severity, counted, listing, people_named
from dgapp.core.provenance import FlowStep, LeftOut, Selection
from dgapp.readers.genotypes.typed import FEW_VALUES, is_named_apoe
from dgapp.readers.joining.conditions import left_out_by_hand, restrictions
from dgapp.readers.joining.people import People
from dgapp.readers.spelling import fold, fold_label
from dgapp.readers.study_files import StudyFiles
from dgapp.readers.tables.table import Table

CLOSE = 0.8  # a correlation with the target that no single brain measure or protein reaches

MOST_MISSING = 0.2


class Inclusion:
    """Who and what is kept. A person is excluded under the first reason that applies."""

    def __init__(self, study: StudyFiles, people: People, blocks: Sequence[Block]) -> None:
        self.people, self._ids = people, people.tables.roster.ids
        self.kept = np.ones(len(self._ids), dtype=bool)
        self.flow = [FlowStep("In the data files", 0, len(self._ids))]
        self.left_out: list[LeftOut] = []
        self._restrictions = restrictions(study.participants, people.tables)
        listed, self.notices = left_out_by_hand(people.tables.roster, study.participants.leave_out)
        self._count(listed, "investigator's decision", "listed by the investigator", expected=True)
        wanted = dict.fromkeys(each.wanted for each in self._restrictions)
        conversion = people.outcome.definition if people.outcome else ""
        self.selection = Selection(tuple(wanted), int(listed.sum()), conversion)
        self._exclude_unwanted()
        self._exclude_incomplete(blocks)
        blocks = [self._with_restricting_columns(block) for block in blocks]
        self.blocks = self._exclude_sparse([self._without_recodings(block) for block in blocks])

    def _exclude_unwanted(self) -> None:
        """Exclude those who are not known to meet the conditions, and to be of the groups."""
        people = self.people
        for each in self._restrictions:
            self.notices += each.notices
            self._exclude(each.refused, each.unwanted, expected=True)
        self._exclude(np.isnan(people.diagnosis.values), "no diagnosis", people.diagnosis_tables)
        for reason, who in people.outcome.left_out.items() if people.outcome else ():
            self._exclude(who, reason, expected=True)
        analysed = set(map(fold_label, people.groups.levels))
        others = dict.fromkeys(
            level if count >= FEWEST_DESCRIBED else "other"
            for level, count in people.diagnosis.counts.items()
            if fold_label(level) not in analysed
        )
        named = "diagnosis " + " or ".join(sorted(others, key=lambda level: level == "other"))
        reason = "another diagnosis" if list(others) == ["other"] else named
        self._exclude(np.isnan(people.groups.values), reason, expected=True)
        for each in self._restrictions:
            self._exclude(each.unknown, f"missing {each.column}", each.tables)

    def _exclude_incomplete(self, blocks: Sequence[Block]) -> None:
        """Exclude those who lack what the analysis needs."""
        people, tables = self.people, self.people.tables
        if target := people.target:
            what = f"{target.genotyping.variant} genotype" if target.genotyping else target.name
            self._exclude(np.isnan(target.values), f"missing {what}", tables.target)
        # Before the covariates, or a failed scan would be reported as a missing head size.
        for block in blocks:
            lacking = np.isnan(block.values).mean(axis=1) == 1
            self._exclude(lacking, f"no {block.name} data", tables.blocks[block.name])
        for key, covariate in people.covariates.items():
            lacking = np.isnan(covariate.values)
            self._exclude(lacking, f"missing {covariate.name}", people.covariate_tables[key])
        if site := people.site:
            self._exclude(np.isnan(site.values), f"missing {site.name}")

    def _with_restricting_columns(self, block: Block) -> Block:
        """Return the block without what a condition made constant. Warn of what still varies."""
        columns = {fold(each.column) for each in self._restrictions}
        names = [feature.name for feature in block.features]
        restricts = np.array(
            [not columns.isdisjoint(map(fold, (n, name_in_role(n, block.name)))) for n in names]
        )
        constant = restricts.copy()
        constant[restricts] = [len(np.unique(x)) == 1 for x in block.values[self.kept].T[restricts]]
        if both := list(compress(names, restricts & ~constant)):
            cause = (
                "Variables used to select participants were also analysed as measures of "
                f"{block.name}: {listing(both)}."
            )
            remedy = "If a variable should only select participants, leave it out of the block."
            self.notices.append(Notice("restricting-measure", "warning", cause, remedy))
        return self._without(
            block, constant, "were constant after the inclusion criteria were applied"
        )

    def _without_recodings(self, block: Block) -> Block:
        """Return the block without features that are the target or the diagnosis over again."""
        kept, keys, target = self.kept, self.people.tables.target_keys, self.people.target
        recodes = [
            (
                keys
                and target
                and recodes_target(feature.name, x, keys.column or target.name, target.values[kept])
            )
            or recodes_groups(x, self.people.groups.values[kept])
            for feature, x in zip(block.features, block.values[kept].T, strict=True)
        ]
        reason = "duplicated the target or the diagnosis in another coding"
        return self._without(block, np.array(recodes), reason)

    def _exclude(
        self, lacking: Mask, reason: str, tables: Sequence[Table] = (), expected: bool = False
    ) -> None:
        """Exclude the people who are `lacking`, and count them.

        `reason` completes "people with ...". The `tables` may say why they have no row for someone.
        """
        roster = self.people.tables.roster
        why = np.full(len(self._ids), "", dtype=object)
        for person, text in (pair for table in tables for pair in table.dropped.items()):
            if (position := roster.position(person)) is not None:
                why[position] = text
        for more in sorted(set(why[self.kept & lacking])):
            full = f"{reason}: {more}" if more else reason
            self._count(lacking & (why == more), full, f"with {full}", expected)

    def _count(self, people: Mask, reason: str, which: str, expected: bool) -> None:
        """Exclude these people under one reason. `which` completes "participants ..."."""
        lost = np.flatnonzero(self.kept & people)
        if not lost.size:
            return
        self.kept[lost] = False
        remaining = int(self.kept.sum())
        if not remaining:
            cause = f"Nobody is left after excluding participants {which}."
            remedy = (
                "Check that the tables describe the same people, and that the columns are filled."
            )
            raise InputError(
                "nobody-left", cause, "Widen the inclusion criteria." if expected else remedy
            )
        ids = [self._ids[i] for i in lost.tolist()]
        self.left_out += (LeftOut(person, reason) for person in ids)
        self.flow.append(FlowStep(_as_list_item(reason), lost.size, remaining))
        severity: Severity = "info" if expected or lost.size <= remaining / 9 else "warning"
        were = "was" if lost.size == 1 else "were"
        cause = f"{counted(lost.size, 'participant')} {which} {were} excluded."
        self.notices.append(Notice("people-left-out", severity, cause, details=people_named(ids)))

    def _without(self, block: Block, unwanted: Mask, reason: str) -> Block:
        """Return the block without the `unwanted`. `reason` completes "features that ..."."""
        if not unwanted.any():
            return block
        if unwanted.all():
            cause = f"Nothing is left of {block.name} after excluding measures that {reason}."
            remedy = "Check the block's files, or remove the block."
            raise InputError("no-features", cause, remedy)
        names = [block.features[j].name for j in np.flatnonzero(unwanted)]
        cause = f"Measures that {reason} were excluded from {block.name}: {listing(names)}."
        self.notices.append(Notice("features-left-out", "warning", cause))
        features = tuple(block.features[j] for j in np.flatnonzero(~unwanted))
        accessions = tuple(compress(block.accessions, ~unwanted))
        values = block.values[:, ~unwanted]
        return replace(block, features=features, values=values, accessions=accessions)

    def _exclude_sparse(self, blocks: Sequence[Block]) -> list[Block]:
        """Exclude first the features with too many missing values, and then the people."""
        most = f"over {MOST_MISSING:.0%}"
        reason = f"were missing for {most} of participants"
        blocks = [self._without(b, _too_sparse(b.values[self.kept].T), reason) for b in blocks]
        for block in blocks:
            self._exclude(_too_sparse(block.values), f"{most} of {block.name} values missing")
        for block in blocks:
            if count := int(np.isnan(block.values[self.kept]).sum()):
                missing = counted(count, "missing value")
                cause = f"In {block.name}, {missing} will be imputed with the measure's median."
                self.notices.append(Notice("imputed", "info", cause))
        return blocks


def _as_list_item(reason: str) -> str:
    """Return the reason as a line of the flow diagram. A name such as pTau keeps its case."""
    phrase = reason.removeprefix("a ")
    return phrase[0].upper() + phrase[1:] if re.match(r"[a-z]+\b", phrase) else phrase


def _too_sparse(values: Floats) -> Mask:
    """Return which rows have too many missing values."""
    return np.isnan(values).mean(axis=1) > MOST_MISSING


def closeness(values: Floats, target: Floats) -> float:
    """Return the size of their correlation, among the people who have a value."""
    known = ~np.isnan(values)
    values, target = values[known], target[known]
    if not known.any() or not np.ptp(values) or not np.ptp(target):
        return 0.0
    return abs(np.corrcoef(values, target)[0, 1])


def recodes_target(name: str, values: Floats, target_name: str, target: Floats) -> bool:
    """Return whether a column is the target over again, and so would trivially predict it."""
    r, known = closeness(values, target), ~np.isnan(values)
    if not r:
        return False
    values, target = values[known], target[known]
    # A protein called APOE is a real measure; an allele column or an imputed dosage is not.
    genotypes = is_named_apoe(name) and len(np.unique(target)) <= FEW_VALUES
    if genotypes and len(np.unique(values)) <= FEW_VALUES:
        return True
    namesake = genotypes or fold(target_name) in (fold(name), *re.split(r"[ _.]", fold(name)))
    limit = CLOSE if namesake else 0.999
    return r > limit or recodes_groups(values, target) or _is_cut_of(values, target)


def recodes_groups(values: Floats, groups: Floats) -> bool:
    """Return whether either of two columns with few values all but follows from the other."""
    known = ~np.isnan(values)
    if len(np.unique(values[known][:100])) > FEW_VALUES:  # as most have, and without sorting them
        return False
    first, second = (np.unique(v[known], return_inverse=True)[1] for v in (values, groups))
    levels = first.max(initial=0) + 1, second.max(initial=0) + 1
    if min(levels) < 2 or max(levels) > min(FEW_VALUES, len(first) // 4):
        return False
    counts = np.bincount(first * levels[1] + second, minlength=np.prod(levels)).reshape(levels)
    # Goodman and Kruskal's lambda: knowing one column saves nine in ten wrong guesses of the other.
    return any(
        len(first) - table.max(axis=1).sum() <= 0.1 * (len(first) - table.sum(axis=0).max())
        for table in (counts, counts.T)
    )


def _is_cut_of(values: Floats, target: Floats) -> bool:
    """Return whether a column only rises or only falls with the target, as a cut-off does."""
    if len(np.unique(target)) <= FEW_VALUES or np.sum(values != np.median(values)) < 5:
        return False
    steps = np.diff(values[np.argsort(target)])
    return bool((steps >= 0).all() or (steps <= 0).all())
