"""Find the table among rows of text: its header, and the columns under it."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, Place, counted
from dgapp.readers.cells import Column, Dialect
from dgapp.readers.files import too_large
from dgapp.readers.formats import olink
from dgapp.readers.identifiers import recognise_id
from dgapp.readers.numbers import decimal_marks, parse
from dgapp.readers.sheet import Sheet

MAX_ROWS = 10_000_000
MAX_COLUMNS = 60_000
SAMPLE_ROWS = 60
_CELLS_AT_ONCE = 200_000

Row = tuple[int, list[str]]  # numbered as a spreadsheet shows it


def check_size(file: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise too_large(file, f"{MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise too_large(file, f"{MAX_COLUMNS:,} columns")


def tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def sheet_from_rows(file: Path, rows: Iterator[Row], separator: str, monitor: Monitor) -> Sheet:
    """`rows` leaves out the empty ones."""
    tidied = ((number, list(map(tidy, cells))) for number, cells in rows)
    head = []
    for row in islice(tidied, SAMPLE_ROWS):
        check_size(file, 0, len(row[1]))
        head.append(row)
    if olink.is_wide([cells for _, cells in head]):
        return sheet_from_rows(file, olink.as_long(file, chain(head, tidied)), separator, monitor)

    start = _header_position([cells for _, cells in head]) if head else 0
    if len(head) < start + 2:
        remedy = "Choose a table with column names, and rows of data under them."
        raise InputError("empty-file", "The file has no rows of data.", remedy, Place(file))
    (_, names), *body = head[start:]
    if len(names) < 2:
        raise InputError(
            "one-column",
            "The file has only one column: no commas, semicolons or tabs separate its values.",
            "Choose a table with a column of IDs and columns of data.",
            Place(file),
        )
    one_more = all(len(cells) == len(names) + 1 for _, cells in body)
    if one_more and any(cells[-1] for _, cells in body) and recognise_id(names) is None:
        names = ["", *names]  # R's write.table gives the row names no heading

    numbers, columns = _columns(file, chain(body, rows), names, monitor)
    marks: frozenset[str] = frozenset()
    for cells in columns if separator else ():
        marks |= decimal_marks("\n".join(cells))
    dialect = Dialect(separator, marks)
    skipped = Notice(
        "title-rows",
        "info",
        f"Skipped {counted(start, 'line')} above a table's column names.",
        place=Place(file, head[0][0]),
    )
    return Sheet(
        file,
        [
            Column(name or f"column {j}", cells, file, numbers, dialect)
            for j, (name, cells) in enumerate(zip(names, columns, strict=True), start=1)
            if name or any(cells)
        ],
        (skipped,) if start else (),
    )


def _columns(
    file: Path, rows: Iterator[Row], names: list[str], monitor: Monitor
) -> tuple[list[int], list[list[str]]]:
    numbers: list[int] = []
    columns: list[list[str]] = [[] for _ in names]
    needed = max(j for j, name in enumerate(names, start=1) if name)
    while batch := list(islice(rows, max(50, _CELLS_AT_ONCE // len(names)))):
        monitor.check()
        numbers += (number for number, _ in batch)
        records = (_fit(file, row, len(names), needed) for row in batch)
        for column, cells in zip(columns, zip(*records, strict=True), strict=True):
            tidied = {cell: tidy(cell) for cell in set(cells)}  # equal cells then share memory
            column += map(tidied.__getitem__, cells)
    return numbers, columns


def _header_position(rows: Sequence[list[str]]) -> int:
    """The row of column names, under any title, export details or row of group names."""
    # The first cell always counts, since R and pandas leave it empty in a header.
    filled = [1 + sum(map(bool, cells[1:])) for cells in rows]
    wide = [i for i, count in enumerate(filled) if 2 * count > max(filled)]
    numeric = [i for i in wide[1:] if any(parse(cell) is not None for cell in rows[i])]
    above_data = [i for i in wide if not numeric or i < numeric[0]]
    named = [i for i in above_data if recognise_id(rows[i]) is not None]
    return max(named or above_data, key=lambda i: len(set(rows[i][1:]) - {""}))


def _fit(file: Path, row: Row, width: int, needed: int) -> list[str]:
    """A row with a cell for each name. Only empty cells at the end may be added or dropped."""
    number, cells = row
    if len(cells) == width:
        return cells
    if len(cells) < needed or any(map(tidy, cells[width:])):
        raise InputError(
            "ragged-row",
            f"A row has {counted(len(cells), 'value')}, but there are {needed} column names.",
            "Look there for a note, a stray separator or quotation mark, or a file cut short.",
            Place(file, number),
        )
    return (cells + [""] * width)[:width]
