"""What describes a cohort without entering its analysis."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from dgapp.core.arrays import Mask
from dgapp.core.cohort import Cohort, Covariate
from dgapp.core.notice import InputError, Notice, counted, listing, people_named
from dgapp.core.provenance import Interval, JoinedTable
from dgapp.readers.joining.blocks import is_demographic, tracers_in
from dgapp.readers.joining.covariates import read_covariate
from dgapp.readers.joining.inclusion import CLOSE, closeness
from dgapp.readers.joining.roster import Roster, by_name, find_anywhere
from dgapp.readers.joining.sources import StudyTables
from dgapp.readers.sheets.numbers import may_be_code
from dgapp.readers.sheets.visits import YEAR, read_dates
from dgapp.readers.source_files import checksum
from dgapp.readers.spelling import fold
from dgapp.readers.study_files import Participants
from dgapp.readers.tables.table import Table

SMALL_SITE = 5

_ANCESTRY = re.compile(r"(?<![a-z])(g?pca?|mds|ev)[ _.]?\d|principal.comp|ancestry")
_CLINICAL = re.compile(r"mmse|mmscore|moca|cdr(sb|global)?|(pt)?hand(edness)?")


def is_ancestry(name: str) -> bool:
    return _ANCESTRY.search(fold(name)) is not None


def is_usually_described(name: str) -> bool:
    return is_demographic(name) or _CLINICAL.fullmatch(fold(name)) is not None


def read_descriptors(participants: Participants, tables: StudyTables) -> Iterator[Covariate]:
    """Yield the columns of Table 1: the stated ones, or else the usual ones that can be read."""
    for name in participants.describe or ():
        found = find_anywhere(name, tables.participants, tables.every)
        yield read_covariate(tables.roster, found, participants.categorical)
    for name, found in by_name(tables.participants).items():
        if participants.describe is None and is_usually_described(name):
            with suppress(InputError):
                yield read_covariate(tables.roster, found, participants.categorical)


def joined_tables(tables: StudyTables, diagnosed: Mask) -> Iterator[JoinedTable]:
    """Yield how many people each table has, and how many of them have a diagnosis."""
    for role, table in tables.uses:
        usable = np.array([person not in table.dropped for person in table.ids])
        matched = int(diagnosed[tables.roster.positions[table]][usable].sum())
        people, file = int(usable.sum()), table.file
        chosen = tuple(choice.wording for choice in table.choices)
        tracers = tuple(tracers_in([table]))
        yield JoinedTable(
            role,
            file,
            table.visit,
            people,
            matched,
            checksum(file),
            chosen,
            tracers,
            table.quality_control,
        )


def intervals(
    roles: Mapping[str, Sequence[Table]], roster: Roster, kept: Mask
) -> tuple[list[Interval], list[Notice]]:
    """Return the days between every two roles that have dates, and the notices about them.

    Blocks from one table count as one role.
    """
    dated = {role: [(t, t.dates) for t in tables if t.dates][:1] for role, tables in roles.items()}
    dates = {role: found[0][1] for role, found in dated.items() if found}
    days, notices, found = {}, [], []
    for column in dict.fromkeys(dates.values()):
        names = [role for role in dates if dates[role] is column]
        try:
            days[" / ".join(names)] = roster.gather(dated[names[0]], read_dates)[kept]
        except InputError as error:
            cause = f"The days between measures are not shown. {error.notice.cause}"
            notices.append(replace(error.notice, severity="warning", cause=cause))
    for first, second in combinations(days, 2):
        gaps = np.abs(days[first] - days[second])
        late = np.array(roster.ids)[kept][gaps > YEAR]
        if (gaps := gaps[~np.isnan(gaps)]).size:
            found.append(Interval(first, second, gaps.size, np.median(gaps), gaps.max(), late.size))
        if late.size:
            people = counted(late.size, "person", "people")
            cause = f"For {people}, more than a year lies between {first} and {second}."
            notices.append(Notice("far-apart", "warning", cause, details=people_named(late)))
    return found, notices


def data_remarks(cohort: Cohort) -> Iterator[Notice]:
    """Yield what is doubtful about the values that are analysed."""
    if cohort.simulated:
        yield Notice("simulated", "info", "These data are simulated. They describe no real person.")
    yield from _on_genetics(cohort)
    features = [(f.name, b.values[:, j]) for b in cohort.blocks for j, f in enumerate(b.features)]
    targets = [] if cohort.target is None else [(cohort.target_name, cohort.target)]
    if close := [name for _, y in targets for name, x in features if closeness(x, y) > CLOSE]:
        cause = f"{listing(close)} alone correlates with the target at over {CLOSE}."
        remedy = "If it is derived from the target, leave it out."
        yield Notice("close-to-target", "warning", cause, remedy)
    numbers = [(c.name, c.values) for c in cohort.covariates if not c.levels]
    columns = [*targets, *numbers, *features]
    if suspects := [name for name, values in columns if may_be_code(values)]:
        cause = f"-1 is the only negative value in {listing(suspects)}, and was read as a number."
        remedy = "If it means unknown, list it among the values that count as missing."
        yield Notice("possible-missing-code", "warning", cause, remedy)


def _on_genetics(cohort: Cohort) -> Iterator[Notice]:
    adjusted = any(is_ancestry(each.name) for each in cohort.covariates)
    if (cohort.polygenic or cohort.scan) and not adjusted:
        what = "A polygenic score" if cohort.polygenic else "A variant's frequency"
        cause = (
            f"{what} differs by ancestry, and no covariate is named as a measure of that. A link "
            "could then be one of ancestry."
        )
        remedy = "Adjust for the first genetic principal components, such as PC1 to PC5."
        yield Notice("ancestry", "warning", cause, remedy)
    if cohort.picked_from > 1:
        cause = (
            f"{cohort.target_name} was picked from a scan of {cohort.picked_from:,} variants, so "
            f"its p-values are multiplied by {cohort.picked_from:,}. Its effects, its r and their "
            "intervals are not corrected, and are likely to be too large."
        )
        yield Notice("picked", "warning", cause, "Estimate them in a new cohort.")
    elif cohort.scan and cohort.target_name in cohort.scan.names:
        cause = (
            "The target is also in the scan. Its p-values are not corrected for that, which is "
            "right only if it was chosen beforehand."
        )
        yield Notice("target-in-scan", "info", cause, "If not, pick it under Findings > Scan.")


def structure_remarks(cohort: Cohort, family_stated: bool) -> Iterator[Notice]:
    """Yield what there is to say of who is related to whom, and who was measured where."""
    if cohort.families is not None:
        sizes = np.bincount(cohort.families)
        shared = sizes[sizes > 1]
        cause = (
            f"{shared.sum():,} people have relatives in the study, in "
            f"{counted(len(shared), 'family', 'families')}. Each family stays in one fold."
        )
        yield Notice("families", "info", cause)
    elif family_stated:
        yield Notice("no-relatives", "info", "No two people who are analysed share a family.")
    if not cohort.site:
        return
    counts = cohort.site.design.T @ (cohort.diagnosis[:, None] == np.arange(len(cohort.groups)))
    cause = f"The measures are harmonised across {counted(len(counts), 'site')} by ComBat."
    yield Notice("harmonised", "info", cause)
    if small := int(np.sum(counts.sum(axis=1) < SMALL_SITE)):
        cause = (
            f"{counted(small, 'site has', 'sites have')} fewer than {SMALL_SITE} people. "
            "With under three in a training set, a site is not harmonised there."
        )
        yield Notice("small-sites", "warning", cause, "Merge sites that have the same scanner.")
    if (smaller := min(counts.shape) - 1) > 0:
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(cohort)
        chi2 = ((counts - expected) ** 2 / expected).sum()
        v = np.sqrt(chi2 / len(cohort) / smaller)
        if v >= 0.2 and chdtrc((len(counts) - 1) * (len(cohort.groups) - 1), chi2) < 0.01:
            yield Notice(
                "site-confounded",
                "warning",
                f"Site is confounded with diagnosis (Cramér's V = {v:.2f}): the sites recruited "
                "different mixes of groups. Setting site aside also removes part of the disease's "
                "effect, and what is left may still be the scanners'.",
                "Check the result by leaving out one site at a time.",
            )
