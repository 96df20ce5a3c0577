"""Numbers as people and spreadsheets write them, whatever the system's locale."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.notice import InputError, Notice, counted, listing
from dgapp.readers.cells import Column
from dgapp.readers.missing_codes import is_code

_OTHER = {".": ",", ",": "."}
_LIMIT = "<>≤≥"  # a laboratory's way to say that a value is beyond its range
_LARGEST = 1e100  # squares and sums of anything smaller stay finite


def _patterns(mark: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A number with this decimal mark, and one that cannot be read with the other mark."""
    decimal, thousands = re.escape(mark), re.escape(_OTHER[mark])
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    number = rf"[+-]?(?={decimal}?\d)(?:{grouped}|\d*)(?:{decimal}\d*)?(?:[eE][+-]?\d+)?"
    telling = (
        rf"\d*{decimal}(?:\d{{1,2}}|\d{{4,}}|\d+[eE][+-]?\d+)|(?:0|\d{{4,}})?{decimal}\d{{3}}"
        rf"|{grouped}{decimal}\d+|[1-9]\d{{0,2}}(?:{thousands}\d{{3}}){{2,}}"
    )
    return re.compile(number), re.compile(rf"^[{_LIMIT}=+−-]*(?:{telling})$", re.MULTILINE)


_PATTERNS = {mark: _patterns(mark) for mark in _OTHER}
_AMBIGUOUS = re.compile(rf"^[{_LIMIT}=+− -]*[1-9]\d{{0,2}}([.,])\d{{3}}$", re.MULTILINE)
_HUNDREDS = re.compile(r"^-?[1-9]\d\d$", re.MULTILINE)
_PLAIN = {mark: re.compile(rf"[0-9eE+\n{mark}-]*") for mark in _OTHER}


def decimal_marks(lines: str) -> frozenset[str]:
    """The decimal marks that these cells, one to a line, clearly use."""
    return frozenset(
        m for m, (_, telling) in _PATTERNS.items() if m in lines and telling.search(lines)
    )


def parse(cell: str, mark: str = ".") -> float | None:
    """The number in a cell, or None. `mark` settles only what could be read both ways."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    text = re.sub(rf"^[{_LIMIT}]=? *", "", text)
    for decimal in (mark, _OTHER[mark]):
        if _PATTERNS[decimal][0].fullmatch(text):
            value = float(re.sub(f"[{_OTHER[decimal]} '’]", "", text).replace(",", "."))
            return value if abs(value) < _LARGEST else None
    return None


def is_numeric(column: Column) -> bool:
    """Whether numbers are at least half of what the column holds."""
    present = [cell for cell in column.cells if cell]
    if _PLAIN["."].fullmatch("\n".join(present)):
        with suppress(ValueError):
            np.array(present, dtype=float)
            return True
    numbers = sum(count for cell, count in Counter(present).items() if parse(cell) is not None)
    return 2 * numbers >= len(present)


def read_numbers(column: Column) -> Floats:
    """NaN for a missing value or a code for one, and the limit itself for one such as >1700.

    SPSS's value labels give way to the numbers under them.
    """
    values = _as_written(replace(column, cells=column.codes) if column.codes else column)
    return np.where(is_code(values), np.nan, values)


def number_notices(owner: str, columns: Sequence[Column]) -> list[Notice]:
    """What was done to these columns, beyond reading them."""
    limits: Counter[str] = Counter()
    codes: dict[str, list[float]] = {}
    for column in filter(is_numeric, columns):
        values = _as_written(column)
        limits.update(column.name for cell in column.cells if cell and cell[0] in _LIMIT)
        if found := values[is_code(values)].tolist():
            codes.setdefault(column.name, []).extend(found)
    notices = [notice for column in columns for notice in column.notices]
    if coded := [column.name for column in columns if column.had_missing_codes]:
        cause = f"In {owner}, ADNI's codes -1 and -4 counted as missing: {listing(coded)}."
        notices.append(Notice("missing-codes", "info", cause))
    if limits:
        cause = (
            f"In {owner}, {counted(limits.total(), 'value')} beyond an assay's range took the "
            f"limit as the value: {listing(limits)}."
        )
        notices.append(Notice("censored-values", "info", cause))
    if codes:
        found = [code for column in codes.values() for code in column]
        cause = (
            f"In {owner}, {counted(len(found), 'value')} counted as missing, being a usual code "
            f"for that and unlike the rest of the column: {listing(codes)}."
        )
        details = listing(f"{code:g}" for code in sorted(set(found)))
        notices.append(Notice("missing-codes", "warning", cause, details=details))
    return notices


def _as_written(column: Column) -> Floats:
    lines = "\n".join(column.cells)
    mark = column.dialect.stated_decimal or _decimal_mark(column, lines)
    if _PLAIN[mark].fullmatch(lines):
        with suppress(ValueError):
            cells = lines.replace(",", ".").split("\n")
            values = np.array([cell or "nan" for cell in cells], dtype=float)
            if not (np.abs(values) >= _LARGEST).any():
                return values

    parsed = [parse(cell, mark) if cell else math.nan for cell in column.cells]
    if None in parsed:
        index = parsed.index(None)
        raise InputError(
            "not-a-number",
            "A column of numbers holds something that is not a number.",
            "Correct the cell, or list its text among the values that count as missing.",
            column.place(index),
        )
    return np.array(parsed)


def _decimal_mark(column: Column, lines: str) -> str:
    """Decide whether 1,234 is about one or about a thousand: by the column, else by the file."""
    separator = column.dialect.separator
    if separator in ("", ",") and "," not in lines:
        return "."
    own = decimal_marks(lines)
    if not separator:
        own -= {"."}  # a workbook's real numbers say nothing of how its text was typed
    if len(own) == 1:
        return next(iter(own))
    used = set(_AMBIGUOUS.findall(lines))
    if not used or (not own and used == {"."} and separator == ","):
        return "."
    marks = own or column.dialect.decimal_marks
    if len(marks) == 1:
        return next(iter(marks))
    if not marks and len(used) == 1:
        # Semicolons suggest a country where either mark may group thousands, but thousands would
        # have hundreds beside them.
        decimal = not _HUNDREDS.search(lines) if separator == ";" else used == {"."}
        if decimal:
            return used.pop()
    index = next(i for i, cell in enumerate(column.cells) if _AMBIGUOUS.fullmatch(cell))
    raise InputError(
        "ambiguous-number",
        "A number could have either a decimal mark or a thousands separator.",
        "State the decimal mark that this file uses.",
        column.place(index),
    )
