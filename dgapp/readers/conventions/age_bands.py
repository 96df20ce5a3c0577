"""Cohorts that hide the ages of their oldest people, as 90-94 or 100+."""

import re

from dgapp.readers.conventions.convention import Convention
from dgapp.readers.sheets.numbers import parse
from dgapp.readers.sheets.sheet import Column, Sheet, number_text

_AGE = re.compile(r"age([ _.].*)?", re.IGNORECASE)
_BAND = re.compile(r"(\d{2,3}) ?(?:[-–] ?(\d{2,3})|\+)")


class AgeBands(Convention):
    def recognises(self, sheet: Sheet) -> bool:
        return any(map(_mixes_ages_and_bands, sheet.columns))

    def decoded(self, sheet: Sheet) -> Sheet:
        return sheet.with_columns(*map(_in_years, filter(_mixes_ages_and_bands, sheet.columns)))


def _mixes_ages_and_bands(column: Column) -> bool:
    """A column of nothing but bands is one of categories, and stays so."""
    if not (isinstance(column.values, list) and _AGE.fullmatch(column.name)):
        return False
    cells = set(column.values)
    return any(map(_BAND.fullmatch, cells)) and any(parse(cell) is not None for cell in cells)


def _in_years(column: Column) -> Column:
    def middle(cell: str) -> str:
        band = _BAND.fullmatch(cell)
        return number_text((int(band[1]) + int(band[2] or band[1])) / 2) if band else cell

    cause = f"In {column.name}, a band such as 90-94 counted as its middle, and 100+ as 100."
    return column.mapped(middle).noting("age-bands", cause)
