"""CSV, TSV and text with spaces between its columns."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place
from dgapp.readers.files import too_large
from dgapp.readers.formats.grid import SAMPLE_ROWS, Row, check_size, sheet_from_rows
from dgapp.readers.sheet import Sheet

MAX_LINE = 10_000_000  # characters
_SEPARATORS = "\t;,|"  # a tie goes to the first, since commas also occur inside numbers
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def read_delimited(file: Path, text: str, monitor: Monitor) -> Sheet:
    check_size(file, max(map(text.count, "\r\n")) - 1, 0)
    separator = _separator(file, text)
    return sheet_from_rows(file, read_rows(file, text, separator), separator, monitor)


def read_rows(file: Path, text: str, separator: str = "") -> Iterator[Row]:
    number = 0
    try:
        for number, cells in _rows(text, separator or _separator(file, text)):
            yield number, cells
    except csv.Error:
        raise InputError(
            "broken-row",
            "A quotation mark is never closed, or has more text after it.",
            "Remove it, or save the table again as CSV.",
            Place(file, number + 1),
        ) from None


def _rows(text: str, separator: str) -> Iterator[Row]:
    lines = (line[0] for line in _LINE.finditer(text))
    if separator == " ":
        lines = (f"{line.strip()}\n" for line in lines)
    # Unless it is strict, the reader takes all that follows a lone quotation mark for one cell.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    for number, cells in enumerate(reader, start=1):
        if any(map(str.strip, cells)):
            yield number, cells


def _separator(file: Path, text: str) -> str:
    # The lines are measured first, as one of nothing but separators would fill the memory.
    if any(line.end() - line.start() > MAX_LINE for line in _LINE.finditer(text)):
        raise too_large(file, f"{MAX_LINE // 10**6} million characters in one line")
    shapes = {separator: _shape(text, separator) for separator in _SEPARATORS}
    best = max(shapes, key=lambda separator: shapes[separator][0])
    (rows, width), (spaced_rows, spaced_width) = shapes[best], _shape(text, " ")
    # Text has spaces in it too, so they must fit more rows and give no fewer columns.
    return " " if spaced_rows > rows and spaced_width >= width else best


def _shape(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows this separator cuts into equally many cells, and into how many."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for _, cells in islice(_rows(text, separator), SAMPLE_ROWS):
            if separator != " " or not any(cell[-1:] in (*_SEPARATORS,) for cell in cells):
                widths[len(cells)] += 1
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
