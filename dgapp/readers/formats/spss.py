"""SPSS data files."""

import re
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place
from dgapp.readers.files import damaged
from dgapp.readers.formats.confined import confined
from dgapp.readers.formats.grid import MAX_COLUMNS, MAX_ROWS, Format, OpenFile, check_size
from dgapp.readers.formats.spss_variables import load_variables
from dgapp.readers.sheets.numbers import is_numeric
from dgapp.readers.sheets.sheet import Column, Sheet, number_text, typed
from dgapp.readers.spelling import tidy

_MEMORY_PER_BYTE = {b"$FL2": 100, b"$FL3": 2_000}  # the second kind, .zsav, is compressed
_DATE_FORMAT = re.compile(r"[AEJS]?DATE|YMDHMS|MOYR|QYR")
_EPOCH = date(1582, 10, 14).toordinal()
_UNKNOWN = re.compile(
    r"missing.*|unknown|not (done|known|available|applicable|assessed)|n/?a|refused|don.?t know",
    re.IGNORECASE,
)


def _read(opened: OpenFile, monitor: Monitor) -> Sheet:
    file, content = opened.path, opened.content
    loaded = confined(
        partial(load_variables, file, MAX_ROWS, MAX_COLUMNS),
        _MEMORY_PER_BYTE[content[:4]] * len(content),
        monitor,
    )
    if loaded is None or None in loaded[0]:  # the second is a variable with no name
        raise damaged(file, "it cannot be opened as SPSS data")
    data, about = loaded
    check_size(file, about.number_rows or 0, len(about.column_names))
    if not about.number_rows or not data:
        remedy = "Save it again from SPSS."
        raise InputError("empty-file", "The file has no rows of data.", remedy, Place(file))
    rows = np.arange(1, about.number_rows + 1)
    columns = []
    for name, values in data.items():
        text = _date if _DATE_FORMAT.match(about.original_variable_types[name] or "") else _value
        column = Column(name, typed(["" if v is None else text(v) for v in values]), file, rows)
        columns.append(_labelled(column, about.variable_value_labels.get(name, {})))
    return Sheet(file, columns)


SPSS = Format(
    "SPSS",
    "an SPSS file",
    (".sav", ".zsav"),
    lambda content: content[:4] in _MEMORY_PER_BYTE,
    _read,
)


def _value(value: float | str) -> float | str:
    return tidy(value) if isinstance(value, str) else value


def _date(seconds: float) -> str:
    day = _EPOCH + seconds // 86_400
    return date.fromordinal(int(day)).isoformat() if 1 <= day <= date.max.toordinal() else ""


def _labelled(column: Column, stored: dict[Any, str]) -> Column:
    """Return categories under their labels. A scale with a few labelled values stays a scale."""
    labels = {tidy(v) if isinstance(v, str) else number_text(v): tidy(stored[v]) for v in stored}
    if not labels:
        return column
    if unknown := {code for code in labels if _UNKNOWN.fullmatch(labels[code])} & {*column.cells}:
        column = column.mapped(lambda cell: "" if cell in unknown else cell).noting(
            "value-labels", f"In {column.name}, values labelled as unknown counted as missing."
        )
    present = set(column.cells) - {""}
    if 2 * len(present & labels.keys()) <= len(present):
        return column
    labelled = column.mapped(lambda cell: labels.get(cell) or cell)
    if is_numeric(labelled):  # as after AUTORECODE, where the code 2 stands for a CDR of 0.5
        cause = f"Read {column.name} as its labels, which are numbers."
        return labelled.noting("value-labels", cause)
    cause = f"{column.name} has value labels. Where a number is needed, its codes are used."
    return replace(labelled, codes=column.cells).noting("value-labels", cause)
