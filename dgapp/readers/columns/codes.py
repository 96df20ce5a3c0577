"""Which numbers stand for "unknown". Any of them may be true, so the values must show it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum
from itertools import compress

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.notice import Notice
from dgapp.readers.columns.roles import is_label
from dgapp.readers.sheets.numbers import is_numeric, numbers_in
from dgapp.readers.sheets.sheet import Change, Column

_REPEATED = [int(digit * count) for digit in "789" for count in range(2, 10)]
_FILLS = [float(f"{digit * count}.{digit}") for digit in "89" for count in (2, 3, 4)]
_NEGATIVE = [*range(-9, 0), *(-code for code in (*_REPEATED, *_FILLS))]
_CODES = np.array([*_NEGATIVE, 8, 9, *range(95, 99), *range(995, 999), *_REPEATED[1:], *_FILLS])
_FEWEST_VALUES, _FEWEST_COLUMNS, _MOST_LEVELS, _PILE = 10, 3, 5, 3
_MOSTLY = 0.75
_LONG_CODE = re.compile(r"(-[49]|-99+|999+)(\.0)?")
SIGNED = re.compile(
    r"centiloid|pacc|^adni_(mem|ef|lan|vs)|^phc_|[zw]_?score|change|delta|diff|slope|resid"
    r"|(?<![a-z])(z|cl)(?![a-z])",
    re.IGNORECASE,
)


class _Verdict(Enum):
    FAR = "It has common codes for missing values that lie far from its other values."
    NEGATIVE = "Its only negative values are common codes for missing values."
    TWO_VALUED = "It has two values, and a common code for a missing one."
    SHARED = "It has a code for missing values that other columns of its table show to be one."
    SKIPPED = "It has a negative code that fills the rows of people who were not measured."
    DOUBTFUL = "It has a value that could be a code for a missing one, which was kept."
    UNCLEAR = "It has a few small numbers, and then one that could be a code for a missing one."


_MISSING = _Verdict.FAR, _Verdict.NEGATIVE, _Verdict.TWO_VALUED, _Verdict.SHARED, _Verdict.SKIPPED


def with_codes_decided(columns: Sequence[Column]) -> list[Column]:
    """Return one table's columns with their codes missing, and any doubt noted."""
    numbers = {column: numbers_in(column) for column in columns if _may_have_codes(column)}
    ends = [(np.fmin.reduce(v, initial=0), np.fmax.reduce(v, initial=0)) for v in numbers.values()]
    suspects = compress(numbers, np.any(np.isin(np.reshape(ends, (-1, 2)), _CODES), axis=1))
    verdicts = {column: _judge(column.name, numbers[column]) for column in suspects}
    proofs = Counter(c for own in verdicts.values() for c in own if own[c] in _MISSING)
    for code in (code for code, count in proofs.items() if count >= _FEWEST_COLUMNS):
        for column in (column for column, values in numbers.items() if code in values):
            own = verdicts.setdefault(column, {})
            # A short code is too often true, as an age of 88 is, unless its column is in doubt.
            doubted = code in own and not SIGNED.search(column.name)
            if own.get(code) not in _MISSING and (doubted or code <= -99 or code > 99):
                own[code] = _Verdict.SHARED
    negative = {c: numbers[c] for c, (low, _) in zip(numbers, ends, strict=True) if low <= -1}
    for column, code in _filling_rows(negative):
        if (own := verdicts.setdefault(column, {})).get(code) not in _MISSING:
            own[code] = _Verdict.SKIPPED
    return [
        _applied(c, numbers[c], verdicts[c]) if verdicts.get(c) else _without_codes_among_words(c)
        for c in columns
    ]


def _without_codes_among_words(column: Column) -> Column:
    """Return categories such as "L", "R" and "-9999" without the last."""
    if is_numeric(column) or column.not_a_measure or column.codes:
        return column
    codes = {*filter(_LONG_CODE.fullmatch, column.distinct)}
    if not codes or any(re.search(r"\d", cell) for cell in column.distinct - codes):
        return column
    reason = "Its values are words, except for a common code for missing values."
    return column.without_codes(np.isin(column.cells, [*codes]), reason, doubtful=True)


def _filling_rows(numbers: Mapping[Column, Floats]) -> list[tuple[Column, float]]:
    """Return the codes of tests that were skipped, each with a column that has it.

    A true negative value is scattered over people. Such a code fills a few people's rows.
    """
    scores = {
        column: values
        for column, values in numbers.items()
        if not (np.trunc(values) > values).any()  # a negative fraction
        and len(np.unique(values[values >= 0])) > _MOST_LEVELS
        and not SIGNED.search(column.name)
    }
    if len(scores) < _FEWEST_COLUMNS:
        return []
    table = np.column_stack([*scores.values()])
    rows = np.nonzero(table < 0)[0]
    pairs, counts = np.unique([table[table < 0], rows], axis=1, return_counts=True)
    full = counts >= max(_FEWEST_COLUMNS, len(scores) / 2)
    codes = [
        code
        for code in np.unique(pairs[0, full]).tolist()
        if np.average(full, weights=counts * (pairs[0] == code)) > _MOSTLY
    ]
    return [
        (column, code)
        for column, values in scores.items()
        if np.isin(values[values < 0], [*codes, *_NEGATIVE]).all()
        for code in codes
        if code in values
    ]


def _may_have_codes(column: Column) -> bool:
    stated = column.stated and column.stated.missing is not None
    settled = stated or column.not_a_measure or column.codes or is_label(column)
    return not settled and is_numeric(column)


def _judge(name: str, values: Floats) -> dict[float, _Verdict]:
    """Return a verdict on each candidate that does not fit among the column's other values."""
    values = values[~np.isnan(values)]
    distinct, counts = np.unique(values, return_counts=True)
    plain = distinct[~np.isin(distinct, _CODES)]
    if len(plain) < 2:
        return {}
    rest = values[(values >= plain[0]) & (values <= plain[-1])]
    if len(rest) < _FEWEST_VALUES:
        return {}
    below, above = distinct < plain[0], distinct > plain[-1]
    found = _judge_low(name, distinct[below], counts[below], rest)
    return found | _judge_high(distinct[above], counts[above], rest)


def _judge_low(
    name: str, candidates: Floats, counts: Floats, rest: Floats
) -> dict[float, _Verdict]:
    """Values run a little below zero on some scales, as Centiloids and changes in a score do."""
    low, whole, found = rest.min(), not (rest % 1).any(), {}
    if low <= 1 and {-1, -2} <= {*candidates}:  # so the scale runs on through zero
        candidates, counts = candidates[candidates < -9], counts[candidates < -9]
    reach, nearest = max(2, 2 * (np.quantile(rest, 0.25) - low)), low
    near_zero = low <= max(1, -candidates[candidates > -10].min(initial=0))
    for code, count in zip(candidates[::-1].tolist(), counts[::-1].tolist(), strict=True):
        adjoins = near_zero and nearest - code <= reach
        if code < min(nearest - 1, low - 4 * rest.std()):
            found[code] = _Verdict.FAR
        elif code > 0 or low < 0 or (adjoins and SIGNED.search(name)):
            nearest = code
        elif adjoins and (nearest - code <= 2 - whole or (whole and count < _PILE)):
            found[code], nearest = _Verdict.DOUBTFUL, code
        else:
            found[code] = _Verdict.NEGATIVE
    return found


def _judge_high(candidates: Floats, counts: Floats, rest: Floats) -> dict[float, _Verdict]:
    """A skewed measure has true values far above the rest, but they seldom repeat."""
    high, whole, levels = rest.max(), not (rest % 1).any(), len(np.unique(rest))
    far = candidates > max(high + 4 * rest.std(), 1.5 * high)
    found = {}
    for code, count in zip(candidates[far].tolist(), counts[far].tolist(), strict=True):
        if code < 10:
            if whole and levels == 2:
                found[code] = _Verdict.TWO_VALUED
            elif whole and levels <= _MOST_LEVELS:
                found[code] = _Verdict.UNCLEAR if count > 1 else _Verdict.DOUBTFUL
            continue
        telling = code > 99 and len({*f"{code:f}"} - {*"0."}) == 1  # such as 999 or 888.8
        sure = telling or counts[far].sum() > 1 + (not whole and count == 1)
        found[code] = _Verdict.FAR if sure or (whole and _is_bounded(rest)) else _Verdict.DOUBTFUL
    return found


def _is_bounded(values: Floats) -> bool:
    """Return whether it has no long tail, as a test's score has none."""
    middle, high = np.quantile(values, [0.5, 0.9])
    return bool(values.max() - high <= max(1, high - middle))


def _applied(column: Column, values: Floats, verdicts: dict[float, _Verdict]) -> Column:
    for verdict in dict.fromkeys(verdicts.values()):
        codes = [code for code, own in verdicts.items() if own is verdict]
        if verdict in _MISSING:
            column = column.without_codes(np.isin(values, codes), verdict.value, doubtful=True)
            continue
        column = column.after(Change(verdict.value, (), np.zeros(len(values), bool), doubtful=True))
        if verdict is _Verdict.UNCLEAR:
            column = replace(column, question=_question(column, codes))
    return column


def _question(column: Column, codes: Sequence[float]) -> Notice:
    listed = ", ".join(f"{code:g}" for code in codes)
    cause = f"{column.name} has a few small numbers, and then {listed}, which may mean “unknown”."
    remedy = (
        f"Under Variables, type {listed} as its missing code, or press Enter there with none if it "
        f"is a value. In a study file, give its [[column]] missing = [{listed}] or missing = []."
    )
    return Notice("unclear-code", "error", cause, remedy, column.place())
