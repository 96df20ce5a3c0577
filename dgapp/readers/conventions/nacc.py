"""NACC's codes for APOE and for a missing MRI value, and its record-keeping columns."""

import numpy as np

from dgapp.readers.conventions.convention import Convention
from dgapp.readers.sheets.numbers import numbers_in
from dgapp.readers.sheets.sheet import Column, Sheet
from dgapp.readers.spelling import fold_label, letters

_BOOKS = {
    "naccapoe": dict(
        zip("1234569", ("E3E3", "E3E4", "E2E3", "E4E4", "E2E4", "E2E2", ""), strict=True)
    ),
    "naccne4s": {"9": ""},
}
# A field with no value is filled with eights or nines, to its full width.
_FILLS = [float(f"{d * k}.{d * n}") for d in "89" for k in range(1, 6) for n in (3, 4) if k + n > 4]


class Nacc(Convention):
    maker = "NACC"
    records = (
        r"(mri|visit|birth)(mo|dy|day|yr)|packet|formver|mri(t1|t2|dti|dwi|flair|other|fiel|manu|modl)"
        r"|nacc(adc|[vm]num|avst|nvst|days|fdys|mria|mrdy|mrfi|mrsa|nmri|dico|nift|mvol)"
    )

    def recognises(self, sheet: Sheet) -> bool:
        return sheet.find("naccid") is not None

    def decoded(self, sheet: Sheet) -> Sheet:
        return sheet.with_columns(*map(_decoded, sheet.columns))


def _decoded(column: Column) -> Column:
    if book := _BOOKS.get(letters(column.name)):
        cause = f"Read {column.name} by NACC's code book, in which 9 is unknown."
        return column.mapped(lambda c: book.get(fold_label(c), c)).noting("nacc-code-book", cause)
    if not (filled := np.isin(numbers_in(column), _FILLS)).any():
        return column
    cause = f"In {column.name}, NACC's codes such as 88.8888 counted as missing."
    return column.blanked(filled).noting("missing-codes", cause)
