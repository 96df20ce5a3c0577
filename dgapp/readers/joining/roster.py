"""Everyone in any table, and the tables' columns lined up with them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from dgapp.core.arrays import Floats, Mask
from dgapp.core.monitor import cancellable, check_cancelled
from dgapp.core.notice import InputError, Notice, Place, counted, listing
from dgapp.core.variable import Variable
from dgapp.readers.sheets.identifiers import PTID, loose, natural_order
from dgapp.readers.sheets.sheet import Column, same_name, spellings_of
from dgapp.readers.spelling import fold_label
from dgapp.readers.tables.table import Table

Found = list[tuple[Table, Column]]


def by_name(tables: Sequence[Table]) -> dict[str, Found]:
    found: dict[str, Found] = {}
    for table in tables:
        for column in table.columns:
            found.setdefault(column.name, []).append((table, column))
    return found


def find(name: str, tables: Sequence[Table]) -> Found:
    """Return every column of this name in these tables."""
    columns = by_name(tables)
    files = {table.file for table in tables}
    spellings = spellings_of(name, columns, files.pop() if len(files) == 1 else None)
    return [pair for spelling in spellings for pair in columns[spelling]]


def find_anywhere(name: str, people: Sequence[Table], every: Sequence[Table]) -> Found:
    """Return the participants' own columns of this name, or else those of any table."""
    return find(name, people if same_name(name, by_name(people)) else every)


class Roster:
    """People are in the order of their IDs, so the order of rows in the files changes nothing."""

    def __init__(self, tables: Sequence[Table], without_rows: Iterable[str] = ()) -> None:
        """`without_rows` are people who must be counted, though their rows were not chosen."""
        keys = {own: loose(own) for table in tables for own in cancellable(table.ids)}
        # If one table has both 7 and 007 they may be two people, so those must match exactly.
        uses = [Counter(keys[identifier] for identifier in table.ids) for table in tables]
        # Nor may an RID stand for the PTIDs of two sites.
        ptids = {(found[1], loose(found[2])) for found in map(PTID.fullmatch, keys) if found}
        uses.append(Counter(rid for _, rid in ptids))
        clashes = {key for counts in uses for key, count in counts.items() if count > 1}
        keys |= {identifier: loose(identifier) for identifier in without_rows}
        first = {key: identifier for identifier, key in reversed(keys.items())}
        person = {own: own if key in clashes else first[key] for own, key in keys.items()}
        people = dict.fromkeys(person.values())  # in the tables' order, which is quick to sort
        self.ids = [own for _, own in sorted(map(natural_order, cancellable(people)))]
        check_cancelled()
        self._lookalikes = [identifier for identifier in self.ids if keys[identifier] in clashes]
        index = pd.Index(self.ids)
        # For each table, the position in the roster of each of its people.
        self.positions = {t: index.get_indexer([person[i] for i in t.ids]) for t in tables}
        place = {identifier: i for i, identifier in enumerate(self.ids)}
        self._exact = {own: place[each] for own, each in person.items()}
        self._loose = {key: place[own] for key, own in first.items() if key not in clashes}

    def position(self, identifier: str) -> int | None:
        """Return where someone is in the roster. IDs match as loosely as when tables are joined."""
        exact = self._exact.get(identifier)
        return self._loose.get(loose(identifier)) if exact is None else exact

    def marked(self, ids: Iterable[str]) -> Mask:
        """Return who has one of these IDs."""
        found = [i for i in map(self.position, ids) if i is not None]
        return np.isin(np.arange(len(self.ids)), found)

    def require_shared_ids(self, leading: Sequence[Table]) -> None:
        known = np.concatenate([self.positions[table] for table in leading])
        first = leading[0]
        for table, positions in self.positions.items():
            if not np.isin(positions, known).any():
                raise InputError(
                    "no-shared-ids",
                    "A table has no participant IDs in common with the participants' table.",
                    "Check that the right ID columns are chosen, and that both write IDs alike. "
                    "If it has samples' names, link it to a sample sheet.",
                    Place(table.file),
                    f"it has {listing(table.ids, 3) or 'none'}, but {first.file.name} has "
                    f"{listing(first.ids, 3) or 'none'}",
                )

    def gather(self, found: Found, read: Callable[[Column], Floats]) -> Floats:
        """Return a value for each person. A column may be in several places, if they agree."""
        check_cancelled()
        merged = np.full(len(self.ids), np.nan)
        for table, column in found[:1]:
            merged[self.positions[table]] = read(column)
        for table, column in found[1:]:
            positions, values = self.positions[table], read(column)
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

    def gather_labels(self, found: Found, rename: Callable[[str], str] = str) -> Variable:
        """Return text as categories, each under its commonest spelling."""
        counts = Counter(cell for _, column in found for cell in column.cells if cell)
        spelling: dict[str, str] = {}
        for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
            spelling.setdefault(fold_label(rename(cell)), rename(cell))
        ordered = dict.fromkeys(fold_label(rename(level)) for level in found[0][1].levels)
        keys = [
            k for k in ordered | dict.fromkeys(sorted(spelling, key=natural_order)) if k in spelling
        ]
        position = {key: i for i, key in enumerate(keys)}
        codes = {cell: position[fold_label(rename(cell))] for cell in counts}
        values = self.gather(found, lambda c: np.array([codes.get(x, np.nan) for x in c.cells]))
        return Variable(found[0][1].name, values, tuple(spelling[key] for key in keys))

    def notices(self) -> Iterator[Notice]:
        """Yield which IDs were matched despite a difference, and which were kept apart."""
        for table, positions in self.positions.items():
            pairs = zip(table.ids, (self.ids[i] for i in positions), strict=True)
            if matched := [f"“{own}” = “{other}”" for own, other in pairs if own != other]:
                cause = (
                    f"Matched {counted(len(matched), 'ID')} despite a difference in letter case, "
                    "leading zeros, a decimal point, “sub-” or the site in ADNI's PTID."
                )
                yield Notice("loose-ids", "info", cause, "", Place(table.file), listing(matched))
        if alike := self._lookalikes:
            cause = (
                f"{len(alike)} IDs differed from another ID in the same table only in letter case "
                "or zeros, and were treated as different participants."
            )
            remedy = "If they are one person, keep one row."
            yield Notice("lookalike-ids", "warning", cause, remedy, details=listing(alike))
