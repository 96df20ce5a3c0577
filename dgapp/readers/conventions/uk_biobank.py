"""UK Biobank's negative codes, in fields that otherwise hold whole numbers."""

import re

import numpy as np

from dgapp.readers.conventions.convention import Convention
from dgapp.readers.sheets.numbers import numbers_in
from dgapp.readers.sheets.sheet import Column, Sheet
from dgapp.readers.spelling import fold_label

# As its own tools, R and the Research Analysis Platform name a field.
_FIELD = re.compile(r"\d+-\d+\.\d+|[fx][._]?\d+[._]\d+[._]\d+|p\d+(_i\d)?(_a\d+)?", re.IGNORECASE)
_MEANINGS = {
    **dict.fromkeys(("-1", "-3", "-121", "-818"), ""),  # not known, or not given
    "-10": "0.5",  # less than one
    # Real answers, but no quantities. As text they can be a category, and are refused as a number.
    "-2": "Does not apply",
    "-7": "None of these",
}


class UkBiobank(Convention):
    maker, id_column = "UK Biobank", "f?eid"

    def recognises(self, sheet: Sheet) -> bool:
        return sheet.find(self.id_column) is not None and any(map(_FIELD.fullmatch, sheet.names))

    def decoded(self, sheet: Sheet) -> Sheet:
        return sheet.with_columns(*(_decoded(c) for c in sheet.columns if _FIELD.fullmatch(c.name)))


def _decoded(column: Column) -> Column:
    values = np.nan_to_num(numbers_in(column))
    negative = {f"{value:g}" for value in values[values < 0]}
    if not negative or negative - _MEANINGS.keys() or (values % 1).any():
        return column
    cause = (
        f"In {column.name}, UK Biobank's codes for “not known” or “not given” were treated as "
        "missing, and any code for “less than one” as 0.5."
    )
    decoded = column.mapped(lambda cell: _MEANINGS.get(fold_label(cell), cell))
    return decoded.noting("missing-codes", cause)
