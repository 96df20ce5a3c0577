"""The values in a workbook's sheets. This runs in a confined process, so it imports little."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from dgapp.readers.files import read_bytes

Values = tuple[int, list[object]]  # a row, numbered as a spreadsheet shows it

# The opening tag of an .xlsx cell that holds something, and the address in such a tag.
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c(?:\s[^<>]*)?(?<!/)>")
_ADDRESS = re.compile(rb"""\sr=["']([A-Z]+)(\d+)["']""")


@dataclass(frozen=True)
class Book:
    names: list[str]
    visible: list[str]
    rows: dict[str, list[Values]]  # of the sheets that were asked for, without the empty rows


def read_book(file: Path, title: str | None, close_gaps: bool) -> Book:
    """Read the sheet with this title or, if none has exactly that, all that could be meant."""
    content, numbers = read_bytes(file), range(1, 2**32)
    content, row_numbers = _without_gaps(content) if close_gaps else (content, numbers)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names, sheets = book.sheet_names, book.sheets_metadata
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    charts = {sheet.name for sheet in sheets if sheet.typ == SheetTypeEnum.ChartSheet}
    named = [title] if title in names else names
    wanted = named if title else visible or [names[0]]
    rows = {name: [] if name in charts else list(_rows(book, name, row_numbers)) for name in wanted}
    return Book(names, visible, rows)


def _rows(book: CalamineWorkbook, title: str, numbers: Sequence[int]) -> Iterator[Values]:
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    if sheet.start is not None:
        rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
        for index, row in enumerate(rows):
            if row.count("") < len(row):
                yield numbers[index], [v.value if isinstance(v, CellError) else v for v in row]


def _without_gaps(content: bytes) -> tuple[bytes, Sequence[int]]:
    """Return an .xlsx file without its empty rows and columns, and its rows' former numbers.

    Calamine holds the whole rectangle around a sheet's cells, which one far cell makes enormous.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheets = {
        name: [_address(tag[0]) for tag in _FILLED_CELL.finditer(xml)]
        for name, xml in parts.items()
        if re.search(r"worksheets/[^/]+\.xml$", name)
    }
    if not sheets:
        raise ValueError("it is not an .xlsx file")
    numbers = sorted({row for cells in sheets.values() for _, row in cells})
    rows = {old: new for new, old in enumerate(numbers, start=1)}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, _moved(xml, sheets[name], rows) if name in sheets else xml)
    return packed.getvalue(), numbers


def _address(tag: bytes) -> tuple[bytes, int]:
    """Return a cell's column and row. One that states neither cannot be moved, and is an error."""
    ((column, row),) = _ADDRESS.findall(tag)
    return column, int(row)


def _moved(xml: bytes, cells: list[tuple[bytes, int]], rows: dict[int, int]) -> bytes:
    used = sorted({column for column, _ in cells}, key=lambda column: (len(column), column))
    columns = {old: _column_letters(new) for new, old in enumerate(used, start=1)}
    addresses = (b' r="%s%d"' % (columns[column], rows[row]) for column, row in cells)
    return _FILLED_CELL.sub(lambda tag: _ADDRESS.sub(next(addresses), tag[0]), xml)


def _column_letters(number: int) -> bytes:
    """Return A for 1, Z for 26, AA for 27, and so on."""
    before, last = divmod(number - 1, 26)
    return (_column_letters(before) if before else b"") + bytes([ord("A") + last])
