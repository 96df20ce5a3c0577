"""Age at the visit, for tables that give only a date of birth."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dgapp.core.notice import InputError
from dgapp.core.sources import BASELINE
from dgapp.readers.cells import Column, Dialect, number_text
from dgapp.readers.dates import YEAR, parse_date, read_dates
from dgapp.readers.roster import Roster
from dgapp.readers.sheet import Sheet
from dgapp.readers.table import Table

AGE = "AGE"
_BIRTH = ("(pt)?dob|birthdate|dateofbirth", "ptdobyy|birthye?a?r|yearofbirth|yob")
_YOUNGEST, _OLDEST = 15, 120


def age_table(tables: Sequence[Table], diagnosed: Sequence[Table]) -> Table | None:
    """At the date of the diagnosis. At baseline, the demographics' own date can stand in.

    Raises an `InputError` if the dates are there but cannot be used.
    """
    sheets = [Sheet(table.file, table.columns) for table in tables]
    born = next((i for i, sheet in enumerate(sheets) if sheet.find(*_BIRTH)), None)
    if born is None or any(sheet.find("age") for sheet in sheets):
        return None
    table, births = tables[born], _births(sheets[born])
    at_baseline = all(each.visit in ("", BASELINE) for each in diagnosed)
    sources = dict.fromkeys([*diagnosed, *[table] * at_baseline])
    dated = [(each, each.dates) for each in sources if each.dates]
    if not dated:
        return None
    roster = Roster(tables)
    days = np.full(len(roster.ids), np.nan)
    for found in dated:
        days = np.where(np.isnan(days), roster.gather([found], read_dates), days)
    ages = (days[roster.positions(table)] - read_dates(births)) / YEAR
    # A year written with two digits may have been put in the wrong century.
    short = np.array([re.search(r"\d{4}", cell) is None for cell in births.cells])
    ages += 100 * (short & (ages < _YOUNGEST))
    if (wrong := np.flatnonzero((ages < 0) | (ages > _OLDEST))).size:
        cause = f"A date of birth gives an age below 0 or above {_OLDEST}."
        remedy = "Correct it, or list it among the values that count as missing."
        raise InputError("not-a-date", cause, remedy, births.place(wrong[0]))
    cause = (
        f"{AGE} was derived from {births.name} and {dated[0][1].name}. A birth with no day, or no "
        "month, counts from the middle of the month or year."
    )
    cells = [number_text(age) for age in ages.round(2).tolist()]
    column = Column(AGE, cells, table.file, births.rows, Dialect()).noting("derived-age", cause)
    return Table(table.file, table.ids, [column])


def _births(sheet: Sheet) -> Column:
    whole, years, months = map(sheet.find, (*_BIRTH, "ptdobmm|birthmo(nth)?|monthofbirth"))
    if years is None:
        assert whole
        return whole

    def cell(i: int) -> str:
        if whole and whole.cells[i]:
            return whole.cells[i]
        # Recent tables write the year as 1 January of it.
        year = found.year if (found := parse_date(years.cells[i])) else years.cells[i]
        month = months.cells[i].removesuffix(".0") if months and year else ""
        return f"{month}/{year}" if month else str(year)

    return replace(whole or years, cells=[cell(i) for i in range(len(sheet))])
