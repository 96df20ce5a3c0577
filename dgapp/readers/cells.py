"""A column of text, and how typed text is compared."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dgapp.core.notice import Notice, Place
from dgapp.readers.genotypes.variant import Variant

# "None" is not here: as a diagnosis it means something.
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "#null!", ".", "-", "?"}
)


def fold(text: str) -> str:
    """The same for spellings that differ in letter case, character width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def fold_label(text: str) -> str:
    """Like `fold`, and the same for 1 and 1.0, or for AD with and without a full stop."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", fold(text)).rstrip(".")


def letters(name: str) -> str:
    """A column's name without case or punctuation."""
    return re.sub(r"[\W_]", "", fold(name))


def number_text(value: float) -> str:
    """A stored number as a cell. 1.234 gains a zero, so that it cannot be taken for thousands."""
    text = "" if value != value else repr(float(value)).removesuffix(".0")
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text


@dataclass(frozen=True)
class Dialect:
    separator: str = ""  # none in a file that stores numbers as numbers
    decimal_marks: frozenset[str] = frozenset()  # those that some cell of the file clearly uses
    stated_decimal: str | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """In a `Table`, a missing value is an empty cell."""

    name: str
    cells: list[str]
    file: Path
    rows: Sequence[int]  # zero where the file has no rows to speak of
    dialect: Dialect = Dialect()
    aside: str = ""  # why it is no measure, if it is none
    codes: list[str] | None = None  # the numbers under SPSS's value labels
    variant: Variant | None = None
    had_missing_codes: bool = False
    notices: tuple[Notice, ...] = ()  # they matter only if the column is used

    def mapped(self, change: Callable[[str], str]) -> "Column":
        changes = {cell: new for cell in set(self.cells) if (new := change(cell)) != cell}
        if not changes:
            return self
        return replace(self, cells=[changes.get(cell, cell) for cell in self.cells])

    def noting(self, code: str, cause: str) -> "Column":
        return replace(self, notices=(*self.notices, Notice(code, "info", cause)))

    def take(self, indices: Sequence[int], rows: Sequence[int] | None = None) -> "Column":
        """Columns that share their `rows` can be given the new ones, and go on sharing."""
        return replace(
            self,
            cells=[self.cells[i] for i in indices],
            rows=rows or [self.rows[i] for i in indices],
            codes=self.codes and [self.codes[i] for i in indices],
        )

    def place(self, index: int | None = None) -> Place:
        if index is None:
            return Place(self.file, column=self.name)
        return Place(self.file, self.rows[index] or None, self.name, self.cells[index])
