"""A file's columns of text, before anything is known of who is in which row."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from dgapp.core.notice import InputError, Notice, Place, listing
from dgapp.core.provenance import CodePage
from dgapp.readers.cells import Column, fold, letters


@dataclass(frozen=True, eq=False)
class Sheet:
    file: Path
    columns: list[Column]
    notices: tuple[Notice, ...] = ()
    title: str = ""  # which sheet this is, in a file that has several
    titles: tuple[str, ...] = ()
    code_pages: tuple[CodePage, ...] = ()  # of its file and its sample sheet, unless Unicode

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def _letters(self) -> list[str]:
        return [letters(name) for name in self.names]

    def find(self, *patterns: str) -> Column | None:
        """The column whose name, as `letters`, fits the first pattern that any fits."""
        for pattern in map(re.compile, patterns):
            for name, column in zip(self._letters, self.columns, strict=True):
                if pattern.fullmatch(name):
                    return column
        return None

    def column(self, name: str) -> Column:
        if found := same_name(name, self.names):
            return self.columns[self.names.index(found[0])]
        raise no_such_column(name, self.names, self.file)

    def take(self, indices: Sequence[int]) -> "Sheet":
        distinct = {id(column.rows): column.rows for column in self.columns}
        rows = {key: [numbers[i] for i in indices] for key, numbers in distinct.items()}
        return replace(self, columns=[c.take(indices, rows[id(c.rows)]) for c in self.columns])

    def where(self, kept: Iterable[object]) -> "Sheet":
        indices = [i for i, keep in enumerate(kept) if keep]
        return self if len(indices) == len(self) else self.take(indices)

    def with_columns(self, *columns: Column) -> "Sheet":
        """Each takes the place of its namesake, or else goes at the end."""
        new = {column.name: column for column in columns}
        return replace(self, columns=[new.pop(c.name, c) for c in self.columns] + [*new.values()])

    def noting(self, notice: Notice) -> "Sheet":
        placed = notice if notice.place.file else replace(notice, place=Place(self.file))
        return replace(self, notices=(*self.notices, placed))


def same_name(name: str, names: Iterable[str]) -> list[str]:
    """The name itself if it is there, or else its other spellings."""
    return [name] if name in names else [other for other in names if fold(other) == fold(name)]


def no_such_column(name: str, names: Sequence[str], file: Path | None) -> InputError:
    close = difflib.get_close_matches(name, names, n=1)
    return InputError(
        "missing-column",
        f"There is no column “{name}”.",
        f"Did you mean “{close[0]}”?" if close else "Check the name against the file.",
        Place(file),
        "" if close else f"the columns are {listing(dict.fromkeys(names))}",
    )


def no_such_sheet(name: str, titles: Sequence[str], file: Path) -> InputError:
    details = f"it has {listing(titles)}" if titles else ""
    remedy = "Choose one that the file has."
    return InputError("missing-sheet", f"There is no sheet “{name}”.", remedy, Place(file), details)
