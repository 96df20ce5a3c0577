"""CSV, TSV and text with spaces between its columns.

pandas parses the values. It would silently fill up a short row and accept a stray quotation mark,
so the `csv` module first checks that each row is whole.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dgapp.core.arrays import Floats, Ints
from dgapp.core.monitor import Monitor, check_cancelled
from dgapp.core.notice import InputError, Place
from dgapp.readers.files import too_large
from dgapp.readers.formats import grid
from dgapp.readers.formats.grid import Format, OpenFile
from dgapp.readers.sheets.identifiers import is_identifier
from dgapp.readers.sheets.numbers import PLAIN, decimal_marks
from dgapp.readers.sheets.sheet import LARGEST, Dialect, Rows, Sheet, Texts
from dgapp.readers.spelling import MISSING, are_tidy, tidy
from dgapp.readers.text import as_utf8

MAX_LINE = 10_000_000  # characters
_MANY_COLUMNS = 200
_CELLS_AT_ONCE = 8_000_000  # pandas cannot be cancelled while it converts them
_ROWS_AT_ONCE = 20_000  # so that those of a narrow table stay in the processor's cache
_BYTES_AT_ONCE = 500_000
_MOST_READ_ALONE = 8  # columns of numbers, as text. Each takes a pass over the file.
_SEPARATORS = "\t;,|"  # a tie goes to the first, since commas also occur inside numbers
_MISSING = {"NaN", *MISSING, *map(str.upper, MISSING)}  # rarer spellings are found in the text
_OTHER_KINDS = {
    b"%PDF": "a PDF document",
    b"PAR1": "a Parquet file",
    b"{\\rtf": "a text document",
    b"<!doctype html": "a web page",
    b"<!DOCTYPE html": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
    b"##fileformat=VCF": "a VCF file, which can only be the target",
}
_Pieces = Sequence[bytes | memoryview]

csv.field_size_limit(MAX_LINE)  # MaxQuant lists every spectrum of a protein in one cell


class NotText(Exception):
    """The file is no table of text. The message says what it is."""


def _read(file: OpenFile, monitor: Monitor) -> Sheet:
    for signature, kind in _OTHER_KINDS.items():
        if file.content.startswith(signature):
            raise NotText(kind)
    text, page = as_utf8(file.path, file.content, file.encoding)
    if text is None:
        raise NotText("binary data of a kind that dgapp does not read")
    source = TextRows(file.path, text)
    del text  # perhaps a copy of the whole file
    monitor.check()
    rows = iter(source)
    head = grid.first_rows(file.path, rows)
    sheet = grid.vendor_sheet(file.path, head, rows, source.separator, monitor)
    if sheet is None:
        quoted = all(re.match(rb'"\d+"', row) for row in source.texts[1:])
        header = grid.find_header(file.path, head, quoted)
        more = source.plain_rows(len(header.names))
        own = [number for number, _ in header.fitted(iter(()) if more else rows, monitor)]
        body = _Body(header, source.texts[-len(own) :], source.unread, source.separator)
        del source, rows  # and its rows
        sheet = body.sheet(header, np.r_[own, own[-1] + 1 + np.arange(more)], monitor)
    return replace(sheet, code_pages=(page,) if page else ())


DELIMITED = Format(
    "CSV, TSV, text",
    "a CSV, TSV or text table",
    (".csv", ".tsv", ".txt", ".tab", ".dat", ".adat", ".sscore", ".profile", ".eigenvec"),
    lambda _: True,
    _read,
)


class TextRows:
    """The rows of a UTF-8 text that hold something, cut at whichever separator fits it best."""

    def __init__(self, file: Path, content: bytes) -> None:
        if _has_lone_return(content):
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if content.startswith(b"!"):  # GEO's lines about the study
            content = re.sub(rb"(?m)^!.*", b"", content)
        grid.check_size(file, sum(map(len, _places(content, b"\n"))) - 1, 0)
        check_cancelled()
        self._file = file
        self._hold(content)
        # The lines are measured first, as one of nothing but separators would fill the memory.
        if np.diff(self._starts).max() > MAX_LINE:
            raise too_large(file, f"{MAX_LINE // 10**6} million characters in one line")
        self.separator = _separator(self._lines)
        if self.separator == " ":
            self._hold("".join(_trimmed(self._lines(), " ")).encode())
        self.texts: list[bytes] = []  # of the rows that have been read
        self._read = 0  # lines

    def _hold(self, content: bytes) -> None:
        self._content = content if content.endswith(b"\n") else content + b"\n"
        self._bytes = np.frombuffer(self._content, dtype=np.uint8)
        self._starts = np.concatenate([[-1], *_places(self._content, b"\n")]) + 1

    def _lines(self) -> Iterable[str]:
        return io.TextIOWrapper(io.BytesIO(self._content), "utf-8")

    @property
    def unread(self) -> memoryview:
        return memoryview(self._content)[self._starts[self._read] :]

    def plain_rows(self, width: int) -> int:
        """Return how many lines are unread, if all are plainly rows of so many cells, and else 0.

        That is far quicker to see than it is to read them. None may be quoted, or be empty.
        """
        separator, first = self.separator.encode(), self._bytes[self._starts[self._read : -1]]
        if (
            separator == b" "
            or ((first <= ord(" ")) | (first > 127) | (first == separator[0])).any()
        ):
            return 0
        marks = self._content.translate(None, bytes(set(range(256)) - {*separator, *b'"\n'}))
        return (
            len(first)
            if marks.endswith(b"\n" + (separator * (width - 1) + b"\n") * len(first))
            else 0
        )

    def __iter__(self) -> Rows:
        reader, number = _reader(self._lines(), self.separator), 0
        try:
            for number, cells in enumerate(reader, start=1):
                start, self._read = self._read, reader.line_num
                if any(map(str.strip, cells)):
                    self.texts.append(self._content[self._starts[start] : self._starts[self._read]])
                    yield number, cells
        except csv.Error:
            cause = "A quotation mark is never closed, or has more text after it."
            remedy = "Remove it, or save the table again as CSV."
            raise InputError("broken-row", cause, remedy, Place(self._file, number + 1)) from None


def _places(content: bytes, character: bytes) -> Iterator[Ints]:
    """Yield where the character is, for a stretch of the text at a time."""
    every = np.frombuffer(content, np.uint8)
    for start in range(0, len(every), _BYTES_AT_ONCE):
        yield start + np.flatnonzero(every[start : start + _BYTES_AT_ONCE] == ord(character))


def _has_lone_return(content: bytes) -> bool:
    """Return whether a line ends as on an old Mac. Windows' line ends can stay as they are."""
    every = np.frombuffer(content, np.uint8)
    following = (every.take(own + 1, mode="clip") for own in _places(content, b"\r"))
    return any((own != ord("\n")).any() for own in following)


def _trimmed(lines: Iterable[str], separator: str) -> Iterable[str]:
    return (f"{line.strip()}\n" for line in lines) if separator == " " else lines


def _reader(lines: Iterable[str], separator: str) -> Any:
    # Unless it is strict, the reader takes all that follows a lone quotation mark for one cell.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _separator(lines: Callable[[], Iterable[str]]) -> str:
    shapes = {separator: _shape(lines(), separator) for separator in _SEPARATORS}
    best = max(shapes, key=lambda separator: shapes[separator][:2])
    (_, rows, width), (_, spaced_rows, spaced_width) = shapes[best], _shape(lines(), " ")
    # Text has spaces in it too, so they must fit more rows and give no fewer columns.
    return " " if spaced_rows > rows and spaced_width >= width else best


def _shape(lines: Iterable[str], separator: str) -> tuple[bool, int, int]:
    """Return if this separator cuts all the first rows equally, how many, and into how many cells.

    A wrong one can fit more rows than there are, by splitting a quoted cell at its line breaks.
    """
    widths: Counter[int] = Counter()
    rows = (row for row in _reader(_trimmed(lines, separator), separator) if "".join(row).strip())
    all_alike = False
    with suppress(csv.Error):
        for cells in islice(rows, grid.SAMPLE_ROWS):
            if separator != " " or not any(cell[-1:] in (*_SEPARATORS,) for cell in cells):
                widths[len(cells)] += 1
        all_alike = len(widths) == 1
    count, width = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))
    return all_alike and count > 1, count, width


class _Cancellable:
    """Some pieces of text as one file for pandas, without a copy of them all."""

    def __init__(self, pieces: _Pieces, monitor: Monitor) -> None:
        self._left, self._monitor = [memoryview(each) for each in pieces], monitor

    def read(self, size: int, /) -> bytes:
        self._monitor.check()
        if not self._left[0] and self._left[1:]:
            del self._left[0]
        start, self._left[0] = self._left[0][:size], self._left[0][size:]
        return bytes(start)


class _Body:
    """The rows under a header. A column becomes numbers only if it can be read in no other way."""

    def __init__(
        self, header: grid.Header, rows: list[bytes], plain: memoryview, separator: str
    ) -> None:
        """The `plain` rows follow the others, and have no quotation marks."""
        self._separator, self._width = separator, len(header.names)
        numbered = f"{separator.join(map(str, range(self._width)))}\n".encode()
        self._first, self._plain = b"".join([numbered, *rows]), plain or b""
        columns = zip(*(cells for _, cells in header.fitted(iter(()), Monitor())), strict=True)
        self._samples = ["\n".join(set(cells) - _MISSING) for cells in columns]
        self._marks = decimal_marks("\n".join(self._samples))
        self._mark = "," if self._marks == {","} and separator != "," else "."
        self._written: dict[int, list[str]] = {}
        self._read_alone = 0

    def sheet(self, header: grid.Header, numbers: Ints, monitor: Monitor) -> Sheet:
        """Return the typed columns. `numbers` are those of the rows in the file."""
        texts = {0} | {j for j, name in enumerate(header.names) if is_identifier(name)}
        texts |= {j for j, s in enumerate(self._samples) if not PLAIN[self._mark].fullmatch(s)}
        every, found = range(self._width), dict[int, Floats | list[str]]()
        for j, cells in enumerate(self._parse(every, texts, monitor)):
            if j in texts:
                found[j] = _texts(cells)
            elif self._is_sure(j, cells):
                found[j] = cells.astype(float, copy=False)
        self._read_as_text([j for j in every if j not in found], monitor)
        values = [found[j] if j in found else self._written[j] for j in every]
        header = replace(header, as_written=self._as_written)
        return header.sheet(values, numbers, Dialect(self._separator, self._marks))

    def _is_sure(self, j: int, values: NDArray[Any]) -> bool:
        """Return whether there is no doubt about the numbers that pandas found."""
        if values.dtype.kind == "f" and not (np.abs(values) >= LARGEST).any():
            in_csv = self._separator == "," and "." in self._marks
            return in_csv or self._mark in decimal_marks(self._samples[j])
        return values.dtype.kind == "i"

    def _as_written(self, j: int) -> list[str]:
        """Return a column of numbers as text. Once a few have been wanted, all are read."""
        if j not in self._written:
            self._read_alone += 1
            few = self._read_alone <= _MOST_READ_ALONE
            self._read_as_text([j] if few else range(self._width), Monitor())
        return self._written[j]

    def _read_as_text(self, columns: Sequence[int], monitor: Monitor) -> None:
        parsed = self._parse(columns, columns, monitor) if columns else ()
        self._written |= zip(columns, map(_texts, parsed), strict=True)

    def _as_far_as(self, j: int) -> _Pieces:
        """Return the rows, and leave off most of what follows this column where that is safe."""
        if self._width - j < _MANY_COLUMNS or self._separator == " " or b'"' in self._first:
            return self._first, self._plain
        separator, lines = self._separator.encode(), io.BytesIO(self._first + self._plain)
        starts = (line.rstrip(b"\r\n").split(separator, j + 2)[: j + 2] for line in lines)
        return [b"".join(separator.join(cells) + b"\n" for cells in starts)]

    def _parse(
        self, columns: Sequence[int], texts: Collection[int], monitor: Monitor
    ) -> Iterator[NDArray[Any]]:
        """Yield each of these columns, with those in `texts` as they are written.

        Since version 3.1, pandas rounds every number exactly as Python's float() does.
        """
        # Both ways keep a text such as NA. The first is slow by the row, the second by the column.
        as_written: dict[str, Any] = {
            "converters": dict.fromkeys(texts, cache(" ".__add__)),  # `tidy` takes the space off
            "na_values": _MISSING,
        }
        if len(columns) < _MANY_COLUMNS:
            missing = {str(j): _MISSING for j in columns if j not in texts}
            as_written = {"dtype": {str(j): object for j in texts}, "na_values": missing}
        frames = pd.read_csv(
            _Cancellable(self._as_far_as(max(columns)), monitor),
            sep=self._separator,
            engine="c",
            usecols=columns,  # a row may end in further empty cells
            index_col=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            decimal=self._mark,
            low_memory=len(columns) == len(texts) == 1,  # each stretch of rows gets its own types
            chunksize=min(_ROWS_AT_ONCE, -(-_CELLS_AT_ONCE // self._width)),
            **as_written,
        )
        stretches = [[series.to_numpy() for _, series in frame.items()] for frame in frames]
        for parts in zip(*stretches, strict=True):
            monitor.check()
            numbers = all(part.dtype.kind in "if" for part in parts)  # or True would become 1
            yield (
                np.concatenate(parts, dtype=None if numbers else object) if parts[1:] else parts[0]
            )


def _texts(cells: NDArray[Any]) -> list[str]:
    some = [*cells[:999], *cells[999::97]] if len(cells) > _ROWS_AT_ONCE else []
    if some and len(set(some)) == len(some):
        with suppress(TypeError):  # of a cell which its row lacks
            if are_tidy(names := cells.tolist()):
                return names  # each row has its own, so a list of the distinct ones spares nothing
    rows, written = pd.factorize(cells.astype(object, copy=False))
    if are_tidy(written) and rows.min() >= 0:
        return Texts(rows, written)
    # The last text is that of a cell which its row lacks.
    codes, distinct = pd.factorize(np.array([*map(tidy, written), ""], dtype=object))
    return Texts(codes[rows], distinct)
