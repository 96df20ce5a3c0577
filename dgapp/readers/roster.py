"""Everyone in any table, and the tables' columns lined up with them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.notice import InputError, Notice, Place, counted, listing
from dgapp.readers.cells import Column, fold_label
from dgapp.readers.identifiers import PTID, loose, natural_order
from dgapp.readers.sheet import no_such_column, same_name
from dgapp.readers.table import Table

Found = list[tuple[Table, Column]]


def by_name(tables: Sequence[Table]) -> dict[str, Found]:
    found: dict[str, Found] = {}
    for table in tables:
        for column in table.columns:
            found.setdefault(column.name, []).append((table, column))
    return found


def find(name: str, tables: Sequence[Table]) -> Found:
    """Every column of this name in these tables."""
    columns = by_name(tables)
    if spellings := same_name(name, list(columns)):
        return [pair for spelling in spellings for pair in columns[spelling]]
    files = {table.file for table in tables}
    raise no_such_column(name, list(columns), files.pop() if len(files) == 1 else None)


def find_anywhere(name: str, people: Sequence[Table], every: Sequence[Table]) -> Found:
    """Any table may hold a covariate, but the participants' own have the last word."""
    return find(name, people if same_name(name, by_name(people)) else every)


@dataclass(frozen=True, eq=False)
class Labels:
    """For each person an index into `levels`, or NaN."""

    values: Floats
    levels: list[str]

    @property
    def counts(self) -> dict[str, int]:
        return {level: int(np.sum(self.values == i)) for i, level in enumerate(self.levels)}


class Roster:
    """People are in the order of their IDs, so the order of rows in the files changes nothing."""

    def __init__(self, tables: Sequence[Table]) -> None:
        # If one table has both 7 and 007 they may be two people, so those must match exactly.
        clashes = {
            key
            for table in tables
            for key, count in Counter(map(loose, table.ids)).items()
            if count > 1
        }
        # Nor may an RID stand for the PTIDs of two sites.
        ptids = (PTID.fullmatch(identifier) for table in tables for identifier in table.ids)
        rids = Counter(rid for _, rid in {(found[1], loose(found[2])) for found in ptids if found})
        clashes |= {rid for rid, sites in rids.items() if sites > 1}

        def key(identifier: str) -> tuple[str, str]:
            plain = loose(identifier)
            return plain, identifier if plain in clashes else ""

        keys = {table: [key(identifier) for identifier in table.ids] for table in tables}
        spelling: dict[tuple[str, str], str] = {}
        for table in tables:
            for person, identifier in zip(keys[table], table.ids, strict=True):
                spelling.setdefault(person, identifier)
        people = sorted(spelling, key=lambda person: natural_order(spelling[person]))
        position = {person: i for i, person in enumerate(people)}

        self.ids = [spelling[person] for person in people]
        self._positions: dict[Table, Ints] = {
            table: np.array([position[person] for person in keys[table]], dtype=np.intp)
            for table in tables
        }
        self._lookalikes = [spelling[person] for person in people if person[1]]

    def positions(self, table: Table) -> Ints:
        """Where each of its rows' people is."""
        return self._positions[table]

    def require_shared_ids(self, with_diagnosis: Sequence[Table]) -> None:
        known = np.concatenate([self._positions[table] for table in with_diagnosis])
        first = with_diagnosis[0]
        for table, positions in self._positions.items():
            if not np.isin(positions, known).any():
                raise InputError(
                    "no-shared-ids",
                    "A table has no participant IDs in common with the table of diagnoses.",
                    "Check that the right ID columns are chosen, and that both write IDs alike. "
                    "If it has samples' names, link it to a sample sheet.",
                    Place(table.file),
                    f"it has {listing(table.ids, 3) or 'none'}, but {first.file.name} has "
                    f"{listing(first.ids, 3) or 'none'}",
                )

    def gather(self, found: Found, read: Callable[[Column], Floats]) -> Floats:
        """A value for each person. A column may be in several places, if they agree."""
        merged = np.full(len(self.ids), np.nan)
        for table, column in found:
            positions, values = self._positions[table], read(column)
            earlier = merged[positions]
            differing = np.flatnonzero(np.abs(values - earlier) > 1e-5 * np.abs(values))
            if differing.size:
                raise InputError(
                    "conflicting-columns",
                    f"Two columns are called “{column.name}”, and their values differ.",
                    "Rename or remove one. Different measures belong in different blocks.",
                    column.place(differing[0]),
                    f"the other is in {found[0][0].file}",
                )
            merged[positions] = np.where(np.isnan(earlier), values, earlier)
        return merged

    def gather_labels(self, found: Found, rename: Callable[[str], str] = str) -> Labels:
        """Text as categories, each under its commonest spelling."""
        counts = Counter(cell for _, column in found for cell in column.cells if cell)
        spelling: dict[str, str] = {}
        for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
            spelling.setdefault(fold_label(rename(cell)), rename(cell))
        keys = sorted(spelling, key=natural_order)
        position = {key: i for i, key in enumerate(keys)}
        codes = {cell: position[fold_label(rename(cell))] for cell in counts}
        values = self.gather(found, lambda c: np.array([codes.get(x, np.nan) for x in c.cells]))
        return Labels(values, [spelling[key] for key in keys])

    def notices(self) -> list[Notice]:
        notices = []
        for table, positions in self._positions.items():
            pairs = zip(table.ids, (self.ids[i] for i in positions), strict=True)
            if matched := [f"“{own}” = “{other}”" for own, other in pairs if own != other]:
                cause = (
                    f"Matched {counted(len(matched), 'ID')} despite a difference in letter case, "
                    "leading zeros, a decimal point, “sub-” or the site in ADNI's PTID."
                )
                notices.append(
                    Notice("loose-ids", "info", cause, "", Place(table.file), listing(matched))
                )
        if self._lookalikes:
            notices.append(
                Notice(
                    "lookalike-ids",
                    "warning",
                    f"{len(self._lookalikes)} IDs differ from another in the same table only in "
                    "letter case or zeros, and were taken for different people.",
                    "If they are one person, keep one row.",
                    details=listing(self._lookalikes),
                )
            )
        return notices
