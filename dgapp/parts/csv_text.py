"""CSV that spreadsheets open safely."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from dgapp.core.arrays import Floats

Cell = str | float
Rows = list[list[Any]]  # of cells, under a row of column names
_AT_ONCE = 500_000  # cells. Millions would fill the memory, and pause the window as they are freed.


def csv_text(rows: Iterable[Iterable[Cell]]) -> str:
    """Return the rows as CSV. A missing number is an empty cell."""
    return _joined(map(_cell, row) for row in rows)


def csv_for_excel(rows: Iterable[Iterable[Cell]]) -> bytes:
    """Return them with a byte-order mark, by which Excel knows that they are UTF-8."""
    return csv_text(rows).encode("utf-8-sig")


def csv_of_columns(names: Sequence[str], columns: Iterable[Floats | Sequence[str]]) -> str:
    """Return the same as `csv_text`, much more quickly, from whole columns of numbers or text."""
    columns, parts, step = [*columns], [csv_text([names])], 1 + _AT_ONCE // len(names)
    for start in range(0, max(map(len, columns)), step):
        some = (each[start : start + step] for each in columns)
        cells = [_numbers(c) if isinstance(c, np.ndarray) else map(_cell, c) for c in some]
        parts.append(_joined(zip(*cells, strict=True)))
    return "".join(parts)


def _joined(rows: Iterable[Iterable[str]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(rows)
    return out.getvalue()


def _numbers(values: Floats) -> list[str]:
    lines = "\n".join(map(repr, (values + 0.0).tolist())) + "\n"  # adding zero turns -0 into 0
    return lines.replace(".0\n", "\n").replace("nan", "").splitlines()


def _cell(value: Cell) -> str:
    if isinstance(value, str):
        # A spreadsheet would run such text as a formula.
        return f"'{value}" if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
    return "" if math.isnan(value) else repr(float(value) + 0.0).removesuffix(".0")
