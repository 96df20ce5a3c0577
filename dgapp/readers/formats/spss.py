"""SPSS data files."""

import io
import re
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place
from dgapp.readers.cells import Column, number_text
from dgapp.readers.files import damaged, read_bytes
from dgapp.readers.formats.confined import confined
from dgapp.readers.formats.grid import MAX_COLUMNS, MAX_ROWS, check_size, tidy
from dgapp.readers.numbers import is_numeric
from dgapp.readers.sheet import Sheet

SIGNATURES = (b"$FL2", b"$FL3")
_MEMORY_PER_BYTE = {b"$FL2": 100, b"$FL3": 2_000}  # the second kind, .zsav, is compressed
_DATE_FORMAT = re.compile(r"[AEJS]?DATE|YMDHMS|MOYR|QYR")
_EPOCH = date(1582, 10, 14).toordinal()
_UNKNOWN = re.compile(
    r"missing.*|unknown|not (done|known|available|applicable|assessed)|n/?a|refused|don.?t know",
    re.IGNORECASE,
)


def read_spss(file: Path, content: bytes, monitor: Monitor) -> Sheet:
    loaded = confined(partial(_load, file), _MEMORY_PER_BYTE[content[:4]] * len(content), monitor)
    if loaded is None or None in loaded[0]:  # the second is a variable with no name
        raise damaged(file, "it cannot be opened as SPSS data")
    data, about = loaded
    check_size(file, about.number_rows or 0, len(about.column_names))
    if not about.number_rows or not data:
        remedy = "Save it again from SPSS."
        raise InputError("empty-file", "The file has no rows of data.", remedy, Place(file))
    rows = range(1, about.number_rows + 1)
    columns = []
    for name, values in data.items():
        text = _date if _DATE_FORMAT.match(about.original_variable_types[name] or "") else _text
        column = Column(name, ["" if v is None else text(v) for v in values], file, rows)
        labels = about.variable_value_labels.get(name, {})
        columns.append(_labelled(column, {_text(v): tidy(label) for v, label in labels.items()}))
    return Sheet(file, columns)


def _load(file: Path) -> tuple[dict[str, Any], Any]:
    """Return the columns and their description. Too large a table is only described."""
    import pyreadstat  # slow to import, and seldom needed

    content = read_bytes(file)
    _, about = pyreadstat.read_sav(io.BytesIO(content), metadataonly=True, output_format="dict")
    if (about.number_rows or 0) > MAX_ROWS or len(about.column_names) > MAX_COLUMNS:
        return {}, about
    # Its own conversion of dates fails on the whole file if one is out of range.
    return pyreadstat.read_sav(
        io.BytesIO(content), output_format="dict", disable_datetime_conversion=True
    )


def _text(value: Any) -> str:
    return tidy(value) if isinstance(value, str) else number_text(value)


def _date(seconds: float) -> str:
    day = _EPOCH + seconds // 86_400
    return date.fromordinal(int(day)).isoformat() if 1 <= day <= date.max.toordinal() else ""


def _labelled(column: Column, labels: dict[str, str]) -> Column:
    """Categories take their labels. A scale with a few labelled values stays a scale."""
    if unknown := {code for code in labels if _UNKNOWN.fullmatch(labels[code])} & {*column.cells}:
        column = column.mapped(lambda cell: "" if cell in unknown else cell).noting(
            "value-labels", f"In {column.name}, values labelled as unknown counted as missing."
        )
    present = set(column.cells) - {""}
    if 2 * len(present & labels.keys()) <= len(present):
        return column
    labelled = column.mapped(lambda cell: labels.get(cell) or cell)
    if is_numeric(labelled):  # as after AUTORECODE, where the code 2 stands for a CDR of 0.5
        return labelled.noting(
            "value-labels", f"Read {column.name} as its labels, which are numbers."
        )
    cause = f"{column.name} has value labels. Where a number is needed, its codes are used."
    return replace(labelled, codes=column.cells).noting("value-labels", cause)
