"""A column of text, and how typed text is compared."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from dgapp.core.notice import Place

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


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal_marks: frozenset[str]  # those that some cell of the file clearly uses
    stated_decimal: str | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """A missing value is an empty cell."""

    name: str
    cells: list[str]
    file: Path
    rows: list[int]
    dialect: Dialect

    def place(self, index: int | None = None) -> Place:
        if index is None:
            return Place(self.file, column=self.name)
        return Place(self.file, self.rows[index], self.name, self.cells[index])
