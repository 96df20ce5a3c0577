"""How each row's scan was rated in quality control."""

import numpy as np

from dgapp.core.arrays import Ints
from dgapp.readers.conventions.catalogue import CONVENTIONS
from dgapp.readers.sheets.sheet import Column, Sheet
from dgapp.readers.spelling import fold_label

PASSED, PARTIAL, UNRATED, FAILED = range(4)

_WORDS = {
    PASSED: ("pass", "passed"),
    PARTIAL: ("partial", "partial pass"),
    FAILED: ("fail", "failed", "hippocampus only", "cannot be processed"),
}


def rating_column(sheet: Sheet) -> Column | None:
    return sheet.find("overallqc", "qc(flag|status|result|rating)?")


def ratings(sheet: Sheet) -> Ints:
    column = rating_column(sheet)
    if column is None:
        return np.full(len(sheet), UNRATED)
    book = {code: rating for rating, words in _WORDS.items() for code in words}
    for convention in CONVENTIONS:
        book |= {code: book[word] for code, word in convention.rating_codes(sheet, column).items()}
    return column.each(lambda cell: book.get(fold_label(cell), UNRATED))
