"""Dates as people and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import date, datetime

import numpy as np
from dateutil import parser

from dgapp.core.arrays import Floats
from dgapp.core.notice import InputError
from dgapp.readers.cells import Column
from dgapp.readers.sheet import Sheet

YEAR = 365.25
_NUMERIC = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?\d\d(\d\d)?(?!\d)")
_MONTH_AND_YEAR = re.compile(r"([^\W\d]{3,})[-/. ]+(\d\d)")
_EXCEL_EPOCH = date(1899, 12, 30).toordinal()


def date_column(sheet: Sheet) -> Column | None:
    """When the row's data were taken."""
    return sheet.find(
        "examdate|scandate",
        "visdate|(visit|assessment|sample|draw|collection|acq|acquisition|mri|pet)date",
        "dateof(visit|scan|exam|assessment)|date",
    )


def parse_date(cell: str, day_first: bool = False) -> date | None:
    """What it does not say is taken to be the middle of the month, or of the year."""
    if re.fullmatch(r"\d{5}(\.\d+)?", cell):
        return date.fromordinal(_EXCEL_EPOCH + int(float(cell)))
    if year := re.fullmatch(r"((?:19|20)\d\d)(\.0+)?", cell):
        return date(int(year[1]), 7, 1)
    if short := _MONTH_AND_YEAR.fullmatch(cell):  # Excel's Apr-31, for 04/1931
        cell = f"{short[1]} 20{short[2]}"
    with suppress(ValueError, OverflowError):
        first = day_first and _NUMERIC.match(cell) is not None
        found = parser.parse(cell, default=datetime(1, 7, 15), dayfirst=first, ignoretz=True)
        return found.date() if found.year > 1 else None
    return None


def read_dates(column: Column) -> Floats:
    """Days on one scale, and NaN for a missing date. The column shows if day or month is first."""
    distinct = set(column.cells) - {""}
    numeric = [found for found in map(_NUMERIC.match, distinct) if found]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in numeric)
    month_first = any(int(found[3]) > 12 for found in numeric)
    unclear = [found.string for found in numeric if int(found[1]) != int(found[3])]
    if unclear and day_first == month_first:
        raise InputError(
            "ambiguous-date",
            f"The dates in {column.name} do not show whether the day or the month comes first.",
            "Write them like 2024-03-31.",
            column.place(column.cells.index(min(unclear))),
        )
    days = {"": np.nan}
    for cell in sorted(distinct):
        if (found_date := parse_date(cell, day_first)) is None:
            raise InputError(
                "not-a-date",
                "A column of dates holds something that is not a date.",
                "Write it like 2024-03-31, or list it among the values that count as missing.",
                column.place(column.cells.index(cell)),
            )
        days[cell] = found_date.toordinal()
    return np.array([days[cell] for cell in column.cells], dtype=float)
