"""Read a CSV or TSV file into a header and rows of text."""

import csv
import io
import logging
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from dgapp.core.notice import InputError, Notice, Place, counted
from dgapp.readers.cells import Dialect
from dgapp.readers.identifiers import recognise_id
from dgapp.readers.numbers import decimal_marks, parse

MAX_BYTES = 500_000_000
_SEPARATORS = "\t;,|"  # a tie goes to the first, since commas also occur inside numbers
_SAMPLE_ROWS = 60
_SAVE_AGAIN = "Save the table as CSV and choose that file."

# It warns of undecodable characters in an empty file, which has a message of its own here.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())

Row = tuple[int, list[str]]


@dataclass(frozen=True, eq=False)
class Sheet:
    """A rectangle of trimmed text. `rows` has the number of each record in the file."""

    file: Path
    names: list[str]
    records: list[list[str]]
    rows: list[int]
    dialect: Dialect
    notices: tuple[Notice, ...]


def read_bytes(file: Path) -> bytes:
    place = Place(file)
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(
                "file-too-large",
                f"The file is larger than the {MAX_BYTES // 10**6} MB that dgapp reads.",
                "Save only the columns that the analysis needs.",
                place,
            )
        return file.read_bytes()
    except FileNotFoundError:
        raise InputError(
            "missing-file",
            "A file was not found.",
            "Check that it has not been moved or renamed, and choose it again.",
            place,
        ) from None
    except OSError as error:
        raise InputError(
            "unreadable-file",
            f"A file could not be read: {error.strerror}.",
            "Check that it is a file that you may open, and close it in other programs.",
            place,
        ) from None


def decode(content: bytes) -> str | None:
    """The text of a file, or None if it holds something else."""
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup
    return None if text is None or "\0" in text else text


def read_sheet(file: Path) -> Sheet:
    return _parse(file, read_bytes(file))


@lru_cache(maxsize=32)  # the wizard asks for the same files again and again
def _parse(file: Path, content: bytes) -> Sheet:
    text = decode(content)
    if text is None:
        raise InputError(
            "not-a-table",
            "The file is not a CSV or TSV table. It may be a workbook, an SPSS file or an archive.",
            _SAVE_AGAIN,
            Place(file),
        )
    text = unicodedata.normalize("NFC", text)
    separator = max(_SEPARATORS, key=lambda separator: _regularity(text, separator))
    rows = _read_rows(file, text, separator)
    start = _header_position([cells for _, cells in rows[:_SAMPLE_ROWS]]) if rows else 0
    if len(rows) < start + 2:
        raise InputError("empty-file", "The file has no rows of data.", _SAVE_AGAIN, Place(file))
    (_, names), *body = rows[start:]
    if len(names) < 2:
        raise InputError(
            "one-column",
            "The file has only one column: no commas, semicolons or tabs separate its values.",
            _SAVE_AGAIN,
            Place(file),
        )
    one_more = all(len(cells) == len(names) + 1 for _, cells in body)
    if one_more and any(cells[-1] for _, cells in body) and recognise_id(names) is None:
        names = ["", *names]  # R's write.table gives the row names no heading
    records = [_fit(file, row, names) for row in body]

    used = [j for j, name in enumerate(names) if name or any(cells[j] for cells in records)]
    if len(used) < len(names):
        records = [[cells[j] for j in used] for cells in records]
    marks = decimal_marks("\n".join(map("\n".join, records)))
    skipped = Notice(
        "title-rows",
        "info",
        f"Skipped {counted(start, 'line')} above a table's column names.",
        place=Place(file, rows[0][0]),
    )
    return Sheet(
        file,
        [names[j] or f"column {j + 1}" for j in used],
        records,
        [number for number, _ in body],
        Dialect(separator, marks),
        (skipped,) if start else (),
    )


def _rows(text: str, separator: str) -> Iterator[Row]:
    # Unless it is strict, the reader takes all that follows a lone quotation mark for one cell.
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    for number, raw in enumerate(reader, start=1):
        cells = [" ".join(cell.split()) for cell in raw]
        if any(cells):
            yield number, cells


def _read_rows(file: Path, text: str, separator: str) -> list[Row]:
    rows: list[Row] = []
    try:
        rows.extend(_rows(text, separator))
    except csv.Error:
        raise InputError(
            "broken-row",
            "A quotation mark is never closed, or has more text after it.",
            "Remove it, or save the table again as CSV.",
            Place(file, rows[-1][0] + 1 if rows else 1),
        ) from None
    return rows


def _regularity(text: str, separator: str) -> int:
    """How many of the first rows this separator cuts into equally many cells."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        widths.update(len(cells) for _, cells in islice(_rows(text, separator), _SAMPLE_ROWS))
    return max((count for width, count in widths.items() if width > 1), default=0)


def _header_position(rows: Sequence[list[str]]) -> int:
    """The row of column names, under any title, export details or row of group names."""
    # The first cell always counts, since R and pandas leave it empty in a header.
    filled = [1 + sum(map(bool, cells[1:])) for cells in rows]
    wide = [i for i, count in enumerate(filled) if 2 * count > max(filled)]
    numeric = [i for i in wide[1:] if any(parse(cell) is not None for cell in rows[i])]
    above_data = [i for i in wide if not numeric or i < numeric[0]]
    named = [i for i in above_data if recognise_id(rows[i]) is not None]
    return max(named or above_data, key=lambda i: len(set(rows[i][1:]) - {""}))


def _fit(file: Path, row: Row, names: list[str]) -> list[str]:
    """A row with a cell for each name. Only empty cells at the end may be added or dropped."""
    number, cells = row
    if len(cells) == len(names):
        return cells
    needed = max(j for j, name in enumerate(names, start=1) if name)
    if len(cells) < needed or any(cells[len(names) :]):
        raise InputError(
            "ragged-row",
            f"A row has {counted(len(cells), 'value')}, but there are {needed} column names.",
            "Look there for a note, a stray separator or quotation mark, or a file cut short.",
            Place(file, number),
        )
    return (cells + [""] * len(names))[: len(names)]
