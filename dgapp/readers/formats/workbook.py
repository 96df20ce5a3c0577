"""Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, Place, listing
from dgapp.readers.cells import number_text
from dgapp.readers.files import too_large
from dgapp.readers.formats.confined import confined
from dgapp.readers.formats.grid import Row, check_size, sheet_from_rows
from dgapp.readers.formats.workbook_cells import Book, Values, read_book
from dgapp.readers.identifiers import recognise_id
from dgapp.readers.sheet import Sheet, no_such_sheet, same_name

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 2_000_000_000
_MEMORY_PER_BYTE = 50  # a number can take 6 bytes in the file, and about 100 while it is read


class SheetNeeded(InputError):
    def __init__(self, file: Path, titles: list[str]) -> None:
        cause = "The workbook has several sheets that could hold the data."
        super().__init__(
            "which-sheet", cause, "Choose the sheet.", Place(file), f"it has {listing(titles)}"
        )
        self.titles = titles


def read_workbook(file: Path, content: bytes, title: str | None, monitor: Monitor) -> Sheet:
    size = len(content)
    # zipfile raises all three for a damaged archive, which is refused below.
    with (
        suppress(zipfile.BadZipFile, NotImplementedError, ValueError),
        zipfile.ZipFile(io.BytesIO(content)) as archive,
    ):
        size = sum(part.file_size for part in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise too_large(file, f"{MAX_UNPACKED_BYTES // 10**9} GB, unpacked,")
    for close_gaps in (False, True):  # closing them is slow, and only a far cell calls for it
        read = partial(read_book, file, title, close_gaps)
        if book := confined(read, _MEMORY_PER_BYTE * size, monitor):
            return _choose(file, book, title, monitor)
    raise InputError(
        "not-a-table",
        "The file cannot be opened as a workbook. It is damaged or cut short, has a password "
        "or a stray cell very far from its table, or is another kind of document or archive.",
        "Unpack an archive first. Save a workbook again as .xlsx, without a password.",
        Place(file),
    )


def _choose(file: Path, book: Book, title: str | None, monitor: Monitor) -> Sheet:
    """Unless one is named: the only sheet, or the only one with a table of participants."""
    titles = book.visible

    def read(name: str) -> Sheet:
        sheet = sheet_from_rows(file, _rows(file, book.rows[name]), "", monitor)
        if len(titles) == 1:
            return sheet
        notice = Notice("sheet", "info", "Read one sheet of a workbook.", details=f"“{name}”")
        return replace(sheet.noting(notice), title=name, titles=tuple(titles))

    if title is not None:
        if not (found := same_name(title, book.names)):
            found = [name for name in book.names if name.strip() == title]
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
    tables = [sheet for sheet in tables if recognise_id(sheet.names) is not None] or tables
    if len(tables) > 1:
        raise SheetNeeded(file, [sheet.title for sheet in tables])
    return tables[0] if tables else read(next(iter(book.rows)))


def _rows(file: Path, rows: list[Values]) -> Iterator[Row]:
    check_size(file, len(rows), 0)
    for number, values in rows:
        cells = [value if isinstance(value, str) else _text(value) for value in values]
        if any(map(str.strip, cells)):
            yield number, cells


def _text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, date):
        return value.isoformat()[:10]
    return str(value).upper()  # TRUE and FALSE, as Excel writes them in a CSV file
