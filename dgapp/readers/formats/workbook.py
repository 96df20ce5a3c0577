"""Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, Place, listing
from dgapp.readers.cells import number_text
from dgapp.readers.files import too_large
from dgapp.readers.formats.grid import Row, check_size, sheet_from_rows
from dgapp.readers.identifiers import recognise_id
from dgapp.readers.sheet import Sheet, no_such_sheet, same_name

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 2_000_000_000


class SheetNeeded(InputError):
    def __init__(self, file: Path, titles: list[str]) -> None:
        cause = "The workbook has several sheets that could hold the data."
        super().__init__(
            "which-sheet", cause, "Choose the sheet.", Place(file), f"it has {listing(titles)}"
        )
        self.titles = titles


def read_workbook(file: Path, content: bytes, title: str | None, monitor: Monitor) -> Sheet:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise too_large(file, f"{MAX_UNPACKED_BYTES // 10**9} GB, unpacked,")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return _choose(file, book, title, monitor)
    except CalamineError:
        raise InputError(
            "not-a-table",
            "The file cannot be opened as a workbook. It is damaged or cut short, has a password "
            "or a stray cell very far from its table, or is another kind of document or archive.",
            "Unpack an archive first. Save a workbook again, without a password.",
            Place(file),
        ) from None


def _choose(file: Path, book: CalamineWorkbook, title: str | None, monitor: Monitor) -> Sheet:
    """Unless one is named: the only sheet, or the only one with a table of participants."""
    titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]

    def read(name: str) -> Sheet:
        sheet = sheet_from_rows(file, _rows(file, book, name), "", monitor)
        if len(titles) == 1:
            return sheet
        notice = Notice("sheet", "info", "Read one sheet of a workbook.", details=f"“{name}”")
        return replace(sheet.noting(notice), title=name, titles=tuple(titles))

    if title is not None:
        if not (found := same_name(title, book.sheet_names)):
            found = [name for name in book.sheet_names if name.strip() == title]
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
    return tables[0] if tables else read(book.sheet_names[0])


def _rows(file: Path, book: CalamineWorkbook, title: str) -> Iterator[Row]:
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    if sheet.start is None:
        return
    check_size(file, sheet.height, sheet.width)
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows, start=1):
        cells = [value if isinstance(value, str) else _text(value) for value in values]
        if any(map(str.strip, cells)):
            yield number, cells


def _text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, date):
        return value.isoformat()[:10]
    return str(value).upper()  # TRUE and FALSE, as Excel writes them in a CSV file
