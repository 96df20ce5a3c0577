"""What describes a cohort without entering its analysis."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np

from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import Covariate
from dgapp.core.notice import InputError, Notice, counted, people_named
from dgapp.core.provenance import Interval, JoinedTable
from dgapp.core.sources import Participants
from dgapp.readers.blocks import is_demographic
from dgapp.readers.cells import fold
from dgapp.readers.covariates import read_covariate
from dgapp.readers.dates import YEAR, read_dates
from dgapp.readers.roster import Roster, by_name, find_anywhere
from dgapp.readers.source_files import checksum
from dgapp.readers.table import Table

_CLINICAL = re.compile(r"mmse|mmscore|moca|cdr(sb|global)?|(pt)?hand(edness)?")


def is_usually_described(name: str) -> bool:
    return is_demographic(name) or _CLINICAL.fullmatch(fold(name)) is not None


def read_descriptors(
    participants: Participants, people: Sequence[Table], every: Sequence[Table], roster: Roster
) -> Iterator[Covariate]:
    """The columns of the participant table. Unless they are stated, the usual ones that read."""
    if participants.describe is not None:
        for name in participants.describe:
            found = find_anywhere(name, people, every)
            yield read_covariate(roster, found, participants.categorical)
        return
    for name, found in by_name(people).items():
        if is_usually_described(name):
            with suppress(InputError):
                yield read_covariate(roster, found, participants.categorical)


def joined_tables(
    roles: Sequence[tuple[str, Sequence[Table]]], roster: Roster, diagnosed: Mask
) -> Iterator[JoinedTable]:
    for role, tables in roles:
        for table in tables:
            usable = np.array([person not in table.dropped for person in table.ids])
            matched = int(diagnosed[roster.positions(table)][usable].sum())
            people, file = int(usable.sum()), table.file
            yield JoinedTable(role, file, table.visit, people, matched, checksum(file))


def intervals(
    roles: Mapping[str, Sequence[Table]], roster: Roster, kept: Mask
) -> tuple[list[Interval], list[Notice]]:
    """Between every two roles that have dates. Blocks from one table are one modality."""
    days: dict[str, Floats] = {}
    notices = []
    shared: dict[Table, list[str]] = {}
    for role, tables in roles.items():
        if dated := next((table for table in tables if table.dates), None):
            twin = next((table for table in shared if table.dates is dated.dates), dated)
            shared.setdefault(twin, []).append(role)
    for table, names in shared.items():
        try:
            if table.dates:
                days[" / ".join(names)] = roster.gather([(table, table.dates)], read_dates)[kept]
        except InputError as error:
            cause = f"The days between measures are not shown. {error.notice.cause}"
            notices.append(replace(error.notice, severity="warning", cause=cause))
    found = []
    for first, second in combinations(days, 2):
        gaps = np.abs(days[first] - days[second])
        if (gaps := gaps[~np.isnan(gaps)]).size:
            late = int(np.sum(gaps > YEAR))
            found.append(Interval(first, second, gaps.size, np.median(gaps), gaps.max(), late))
            if late:
                cause = (
                    f"For {counted(late, 'person', 'people')}, more than a year lies between "
                    f"{first} and {second}."
                )
                ids = people_named(
                    np.array(roster.ids)[kept][np.abs(days[first] - days[second]) > YEAR]
                )
                notices.append(Notice("far-apart", "warning", cause, details=ids))
    return found, notices
