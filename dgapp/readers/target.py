"""The target: APOE in its usual spellings, or any column of numbers."""

import re

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.notice import InputError
from dgapp.readers.cells import Column, fold_label
from dgapp.readers.numbers import is_numeric, read_numbers

_GENOTYPE = re.compile(r"(?:apoe)?[ _-]?[eε]?([1-4]) ?[/|,;:_.-]? ?(?:apoe)?[eε]?([1-4])")
_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|\d\d?[-/. ]+[^\W\d]{3,}.*|[^\W\d]{3,}[-/. ]+\d+"
)
_APOE_NAME = re.compile(
    r"apo[ _-]?[eε]|apgen|rs429358|rs7412|(?<![a-z0-9])[eε]4(?!\d)", re.IGNORECASE
)
# Six genotypes and a few codes for "unknown". More values than this make a measurement.
FEW_VALUES = 10


def is_named_apoe(name: str) -> bool:
    return _APOE_NAME.search(name) is not None


def holds_apoe_genotypes(column: Column) -> bool:
    matches = [_GENOTYPE.fullmatch(fold_label(cell)) for cell in column.cells if cell]
    if not is_numeric(column):
        return 2 * sum(map(bool, matches)) > len(matches)
    # 33 and 3.4 are numbers too, so more is needed: the name, or only genotypes with e3/e3.
    if is_named_apoe(column.name):
        few = len({fold_label(cell) for cell in column.cells if cell}) <= FEW_VALUES
        return few and 2 * sum(map(bool, matches)) > len(matches)
    pairs = {match.groups() if match else () for match in matches}
    return ("3", "3") in pairs and all(pair and "1" not in pair for pair in pairs)


def read_target(column: Column) -> Floats:
    if holds_apoe_genotypes(column):
        return np.array([_e4_count(column, index) for index in range(len(column.cells))])
    if not is_numeric(column):
        index = next(i for i, cell in enumerate(column.cells) if cell)
        _refuse_date(column, index)
        raise InputError(
            "target-not-numeric",
            "The target holds neither numbers nor APOE genotypes.",
            "Choose a column of numbers, such as an allele count, or of genotypes such as E3E4.",
            column.place(index),
        )
    values = read_numbers(column)
    _refuse_odd_counts(column, values)
    return values


def _e4_count(column: Column, index: int) -> float:
    cell = column.cells[index]
    if not cell:
        return np.nan
    if match := _GENOTYPE.fullmatch(fold_label(cell)):
        return match.groups().count("4")
    _refuse_date(column, index)
    raise InputError(
        "not-a-genotype",
        "A column of APOE genotypes holds something that is not one.",
        "Write it like E3E4 or 3/4, or list it among the values that count as missing.",
        column.place(index),
    )


def _refuse_date(column: Column, index: int) -> None:
    if _DATE.fullmatch(column.cells[index]):
        raise InputError(
            "genotype-is-date",
            "The target holds a date. Spreadsheets turn genotypes such as 3/4 into dates.",
            "Go back to the original file, or write the genotypes like E3E4.",
            column.place(index),
        )


def _refuse_odd_counts(column: Column, values: Floats) -> None:
    """An allele count with a code such as -9 in it, or APOE coded 1 to 6, is not a quantity."""
    distinct = set(values[~np.isnan(values)].tolist())
    odd = distinct - {0, 1, 2}
    if not odd or len(distinct) > FEW_VALUES or any(value % 1 for value in odd):
        return
    named = is_named_apoe(column.name) or re.search(r"rs\d+", column.name)
    coded = all(value < 0 or value > 8 for value in odd)
    if named or (coded and {0, 1} <= distinct and distinct != {-1, 0, 1}):
        index = int(np.flatnonzero(np.isin(values, list(odd)))[0])
        raise InputError(
            "not-an-allele-count",
            "The target looks like an allele count, but holds a value other than 0, 1 or 2.",
            "If it means unknown, list it among the values that count as missing. If it is a code "
            "for a genotype, or a date that a spreadsheet made of one, write it like E3E4.",
            column.place(index),
        )
