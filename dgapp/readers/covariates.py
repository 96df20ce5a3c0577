"""Covariates: numbers, or categories such as sex."""

import re
from collections.abc import Collection

from dgapp.core.cohort import Covariate
from dgapp.core.notice import InputError
from dgapp.readers.cells import fold, fold_label, letters
from dgapp.readers.numbers import is_numeric, read_numbers
from dgapp.readers.roster import Found, Roster

MAX_LEVELS = 100
_GROUPING = re.compile(
    r"(site|cent(re|er)|scanner|batch|plate|family|cohort|race)(id|no|number|code)?"
    r"|ptraccat|ptethcat|ptmarry|naccadc"
)
_SEX = {"m": "male", "male": "male", "f": "female", "female": "female"}


def is_grouping(name: str) -> bool:
    """Whether a column of this name numbers places or batches, which have no order."""
    return _GROUPING.fullmatch(letters(name)) is not None


def read_covariate(roster: Roster, found: Found, categorical: Collection[str] = ()) -> Covariate:
    """Numbers are quantities, unless their name is among `categorical` or shows otherwise."""
    first = found[0][1]
    unordered = is_grouping(first.name) or fold(first.name) in map(fold, categorical)
    if not unordered and all(is_numeric(column) for _, column in found):
        return Covariate(first.name, roster.gather(found, read_numbers))

    labels = roster.gather_labels(found)
    if all(fold_label(level) in _SEX for level in labels.levels):
        # M and Male are one category, under the shorter name.
        names = {_SEX[fold_label(level)]: level for level in reversed(labels.levels)}
        labels = roster.gather_labels(found, lambda cell: names[_SEX[fold_label(cell)]])
    if len(labels.levels) > min(MAX_LEVELS, len(first.cells) // 4):
        raise InputError(
            "too-many-levels",
            f"The covariate “{first.name}” has {len(labels.levels):,} different values, "
            "too many to treat as categories.",
            "Use a column of plain numbers, such as age in years, or one with a few categories.",
            first.place(),
            f"such as “{labels.levels[0]}”",
        )
    return Covariate(first.name, labels.values, tuple(labels.levels))
