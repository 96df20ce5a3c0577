"""Sheets as an Excel workbook. This module needs no Qt, so that a worker process can run it."""

import io
import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.image import Image
from xlsxwriter.worksheet import Worksheet

from dgapp.core.monitor import cancellable, check_cancelled
from dgapp.core.text import printable
from dgapp.figures.themes import LIGHT
from dgapp.parts.content import Paragraph
from dgapp.parts.csv_text import Cell
from dgapp.parts.tables import TextTable
from dgapp.reports.document.kinds import LONGEST_SHEET_NAME

_NUMBER = re.compile(r"−?\d[\d,]*(\.(?P<decimals>\d+))?(?P<percent>%)?")
PIXELS_PER_INCH = 96  # in a workbook, on any system
_ROW_PIXELS = 20
_TEXT_COLUMNS = 8  # that a paragraph spans
_NARROWEST, _WIDEST = 17, 80  # letters


class Png(NamedTuple):
    content: bytes
    width: float  # in pixels on the sheet
    height: float
    caption: str


class Sheet(NamedTuple):
    name: str
    title: str
    parts: Sequence[Paragraph | TextTable | Png] = ()
    rows: Sequence[Sequence[Cell]] = ()  # of a whole table, under a row of column names


def workbook_bytes(title: str, subtitle: str, sheets: Sequence[Sheet]) -> bytes:
    buffer = io.BytesIO()
    # Text is only ever written with write_string, so none can become a formula or a link.
    book = xlsxwriter.Workbook(buffer, {"in_memory": True})
    book.set_properties({"title": title, "author": "dgapp"})
    for sheet in sheets:
        writer = _Writer(book, sheet.name, f"{title}: {sheet.title}", subtitle)
        writer.add_parts(sheet.parts)
        if sheet.rows:
            writer.add_whole(sheet.rows)
    book.close()
    return buffer.getvalue()


class _Cancellable(Worksheet):  # type: ignore[misc]
    """Most of the time goes in closing the workbook, which writes each row through this."""

    def _write_row(self, *row: Any) -> None:
        check_cancelled()
        super()._write_row(*row)


def _sheet_name(book: Any, title: str) -> str:
    """Return a name that Excel allows: short, unique, and without its reserved characters."""
    plain = " ".join(re.sub(r"[][:*?/\\']", " ", title).split())
    taken = {sheet.name.casefold() for sheet in book.worksheets()}
    if len(plain) <= LONGEST_SHEET_NAME and plain.casefold() not in taken:
        return plain
    return f"{len(taken) + 1} {plain[-(LONGEST_SHEET_NAME - 5) :].strip()}"


class _Writer:
    def __init__(self, book: Any, name: str, title: str, subtitle: str) -> None:
        name = _sheet_name(book, name)
        self._book, self._sheet, self._row = book, book.add_worksheet(name, _Cancellable), 0
        self._sheet.hide_gridlines(2)
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)
        self._widths: Counter[int] = Counter()
        for column in range(_TEXT_COLUMNS):
            self._widen(column, "")
        self._paragraph(title, bold=True, font_size=13, font_color=LIGHT.accent)
        self._paragraph(subtitle, font_color=LIGHT.muted)

    def add_parts(self, parts: Sequence[Paragraph | TextTable | Png]) -> None:
        for part in parts:
            self._row += 1
            if isinstance(part, Paragraph):
                self._paragraph(part.text, bold=part.style == "heading")
            elif isinstance(part, Png):
                self._picture(part)
            else:
                self._table(part)

    def add_whole(self, rows: Sequence[Sequence[Cell]]) -> None:
        top, bold = self._row + 1, self._book.add_format({"bold": True, "bottom": 1})
        wrapped = self._book.add_format({"text_wrap": True})
        for j, cells in enumerate(zip_longest(*rows)):
            self._widen(j, max((c for c in cells if isinstance(c, str)), key=len, default=""))
        for i, row in enumerate(cancellable(rows)):
            for j, value in enumerate(row):
                if isinstance(value, str):
                    look = wrapped if len(value) > _WIDEST - 10 else None
                    self._sheet.write_string(top + i, j, printable(value), look if i else bold)
                elif math.isfinite(value):
                    self._sheet.write_number(top + i, j, value)
        self._sheet.autofilter(top, 0, top + len(rows) - 1, len(rows[0]) - 1)
        self._sheet.freeze_panes(top + 1, 0)

    def _widen(self, column: int, text: str) -> None:
        if (width := min(_WIDEST, max(_NARROWEST, round(1.1 * len(text)) + 2))) > self._widths[
            column
        ]:
            self._widths[column] = width
            self._sheet.set_column(column, column, width)

    def _paragraph(self, text: str, **look: object) -> None:
        style = self._book.add_format({"text_wrap": True, "valign": "top", **look})
        self._sheet.merge_range(self._row, 0, self._row, _TEXT_COLUMNS - 1, "", style)
        self._sheet.write_string(self._row, 0, text, style)
        # Excel never fits the height of merged cells to their text.
        self._sheet.set_row_pixels(self._row, _ROW_PIXELS * (1 + len(text) // 135) + 4)
        self._row += 1

    def _picture(self, picture: Png) -> None:
        image = Image(io.BytesIO(picture.content))
        # A picture's own size follows its resolution, and so that of the screen it was drawn for.
        scale = picture.width / (image.width * PIXELS_PER_INCH / image.x_dpi)
        options = {"x_scale": scale, "y_scale": scale, "description": picture.caption}
        self._sheet.insert_image(self._row, 0, image, options)
        self._row += math.ceil(picture.height / _ROW_PIXELS)
        self._paragraph(picture.caption)

    def _table(self, table: TextTable) -> None:
        self._paragraph(table.title, bold=True)
        for i, (cells, bold, rules, _) in enumerate(table.lines()):
            for j, text in enumerate(cells):
                self._widen(j, text)
                words = j < table.text_columns
                look = {"bold": bold, "align": "left" if words else "right", "valign": "top"}
                look["text_wrap"] = len(text) > _WIDEST - 10
                look |= {side: side in rules for side in ("top", "bottom")}
                if i and not words and (found := _NUMBER.fullmatch(text)):
                    decimals, percent = "0" * len(found["decimals"] or ""), found["percent"] or ""
                    look["num_format"] = f"#,##0.{decimals}".rstrip(".") + percent
                    value = float(text.replace(",", "").replace("−", "-").replace("%", "e-2"))
                    self._sheet.write_number(self._row, j, value, self._book.add_format(look))
                else:
                    self._sheet.write_string(self._row, j, text, self._book.add_format(look))
            self._row += 1
        if table.footnote:
            self._paragraph(table.footnote, font_color=LIGHT.muted)
