"""A missing-value code that several columns prove holds for their whole table."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dgapp.core.notice import listing
from dgapp.readers.sheets.numbers import CODES, is_code, numbers_in
from dgapp.readers.sheets.sheet import Column

_FEWEST_COLUMNS = 3
# The shorter codes are too often real, as an age of 88 is.
_LONG_CODES = [code for code in CODES if code <= -99 or code > 99]
_AS_TEXT = set(map(str, _LONG_CODES))


def without_shared_codes(columns: Sequence[Column]) -> list[Column]:
    """Return the columns with such codes missing, even where they could pass for a value."""
    having = {c: numbers_in(c) for c in columns if not c.not_a_measure and _has_a_code(c)}
    proofs = Counter(code for values in having.values() for code in {*values[is_code(values)]})
    proved = [code for code in _LONG_CODES if proofs[code] >= _FEWEST_COLUMNS]

    def cleaned(column: Column) -> Column:
        values = having[column]
        if not (hidden := np.isin(values, proved) & ~is_code(values)).any():
            return column
        codes = listing(f"{code:g}" for code in np.unique(values[hidden]))
        cause = (
            f"In {column.name}, {codes} was treated as a missing-value code, as elsewhere in the "
            "same table."
        )
        return column.blanked(hidden).noting("missing-codes", cause, "warning")

    return [cleaned(column) if column in having else column for column in columns]


def _has_a_code(column: Column) -> bool:
    if isinstance(column.values, list):
        return not _AS_TEXT.isdisjoint(column.values)
    large = column.values[np.abs(column.values) >= 99]
    return bool(large.size and np.isin(large, _LONG_CODES).any())
