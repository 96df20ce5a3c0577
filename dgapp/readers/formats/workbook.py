"""Excel and OpenDocument workbooks."""

import hashlib
import io
import zipfile
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place
from dgapp.readers.conventions.catalogue import conventions_of
from dgapp.readers.files import Memo, too_large
from dgapp.readers.formats import grid
from dgapp.readers.formats.confined import confined
from dgapp.readers.formats.grid import Format, OpenFile
from dgapp.readers.formats.workbook_cells import Book, Values, read_book
from dgapp.readers.sheets.identifiers import recognise_id
from dgapp.readers.sheets.sheet import (
    Dialect,
    Sheet,
    SheetNeeded,
    no_such_sheet,
    number_text,
    same_name,
    typed,
)
from dgapp.readers.spelling import tidy

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 2_000_000_000
_MEMORY_PER_BYTE = 50  # a number can take 6 bytes in the file, and about 100 while it is read


_READ_WHOLE_BYTES = 50_000_000  # unpacked; of a larger workbook, only the sheet asked for is read
_books: Memo[Book | None] = Memo(4)


def _read(opened: OpenFile, monitor: Monitor) -> Sheet:
    file, content, title = opened.path, opened.content, opened.sheet
    size = len(content)
    # zipfile raises all three for a damaged archive, which is refused below.
    with (
        suppress(zipfile.BadZipFile, NotImplementedError, ValueError),
        zipfile.ZipFile(io.BytesIO(content)) as archive,
    ):
        size = sum(part.file_size for part in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise too_large(file, f"{MAX_UNPACKED_BYTES // 10**9} GB, unpacked,")

    def load(title: str | None, close_gaps: bool) -> Book | None:
        read = partial(read_book, file, title, close_gaps)
        return confined(read, _MEMORY_PER_BYTE * size, monitor)

    # One process reads all the visible sheets, since a study often uses several of them.
    book = None
    if size <= _READ_WHOLE_BYTES:
        book = _books.get(hashlib.sha256(content).digest(), partial(load, None, False))
    if not book or (title is not None and title not in book.rows):
        # Closing the gaps is slow, and only a far cell calls for it.
        book = load(title, False) or load(title, True)
    if book:
        return _choose(file, book, title, monitor)
    raise InputError(
        "not-a-table",
        "The file cannot be opened as a workbook. It is damaged or cut short, has a password "
        "or a stray cell very far from its table, or is another kind of document or archive.",
        "Unpack an archive first. Save a workbook again as .xlsx, without a password.",
        Place(file),
    )


WORKBOOK = Format(
    "Excel",
    "an Excel workbook",
    (".xlsx", ".xlsm", ".xls", ".ods"),
    lambda content: content.startswith(_SIGNATURES),
    _read,
)


def _choose(file: Path, book: Book, title: str | None, monitor: Monitor) -> Sheet:
    """Return the named sheet, the only sheet, or the only one with a table of participants."""
    titles = book.visible

    def read(name: str) -> Sheet:
        sheet = _sheet(file, book.rows[name], monitor)
        if len(titles) == 1:
            return sheet
        sheet = sheet.noting("sheet", "info", "Read one sheet of a workbook.", f"“{name}”")
        return replace(sheet, title=name, titles=tuple(titles))

    if title is not None:
        found = same_name(title, book.names) or [n for n in book.names if n.strip() == title]
        if not found:
            raise no_such_sheet(title, titles, file)
        return read(found[0])
    if len(titles) == 1:
        return read(titles[0])
    tables = []
    for name in titles:
        try:
            tables.append(read(name))
        except InputError as error:
            if error.notice.code not in ("empty-file", "one-column"):
                raise SheetNeeded(file, titles) from None
    exports = [
        s for s in tables if any(c.names_from and s.find(c.names_from) for c in conventions_of(s))
    ]
    tables = [sheet for sheet in tables if recognise_id(sheet.names)] or exports or tables
    if len(tables) > 1:
        raise SheetNeeded(file, [sheet.title for sheet in tables], titles)
    return tables[0] if tables else read(next(iter(book.rows)))


def _sheet(file: Path, rows: list[Values], monitor: Monitor) -> Sheet:
    grid.check_size(file, len(rows), 0)
    rows = [row for row in rows if any(not isinstance(v, str) or v.strip() for v in row[1])]
    texts = ((number, list(map(_text, values))) for number, values in rows)
    head = grid.first_rows(file, texts)
    if sheet := grid.vendor_sheet(file, head, texts, "", monitor):
        return sheet
    header = grid.find_header(file, head)
    numbers, records = zip(*rows[len(head) - len(header.sample) :], strict=True)
    columns = []
    for values in zip(*records, strict=True):  # a sheet's rows are all equally long
        monitor.check()
        columns.append(typed([v if isinstance(v, float) else tidy(_text(v)) for v in values]))
    return header.sheet(columns, numbers, Dialect())


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, date):
        return value.isoformat()[:10]
    return str(value).upper()  # TRUE and FALSE, as Excel writes them in a CSV file
