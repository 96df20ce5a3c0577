"""Covariates, which are numbers or categories such as sex, and each person's site and family."""

import re
from collections.abc import Collection

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.cohort import Covariate
from dgapp.core.notice import InputError
from dgapp.readers.joining.roster import Found, Roster
from dgapp.readers.sheets.numbers import is_numeric, read_numbers
from dgapp.readers.spelling import fold, fold_label, letters

MAX_LEVELS = 100
MAX_SITES = 200
_GROUPING = re.compile(
    r"(site|cent(re|er)|scanner|batch|plate|family|cohort|race)(id|no|number|code)?"
    r"|ptraccat|ptethcat|ptmarry|naccadc"
)
_SEX = {"m": "male", "male": "male", "f": "female", "female": "female"}


def is_grouping(name: str) -> bool:
    """Return whether a column of this name numbers places or batches, which have no order."""
    return _GROUPING.fullmatch(letters(name)) is not None


def read_covariate(roster: Roster, found: Found, categorical: Collection[str] = ()) -> Covariate:
    """Return the covariate, as a quantity or as categories.

    Numbers are quantities, unless their name is among `categorical` or shows otherwise.
    """
    first = found[0][1]
    unordered = is_grouping(first.name) or fold(first.name) in map(fold, categorical)
    if not unordered and all(is_numeric(column) for _, column in found):
        return Covariate(first.name, roster.gather(found, read_numbers))

    labels = roster.gather_labels(found)
    if all(fold_label(level) in _SEX for level in labels.levels):
        # M and Male are one category, under the shorter name.
        names = {_SEX[fold_label(level)]: level for level in reversed(labels.levels)}
        labels = roster.gather_labels(found, lambda cell: names[_SEX[fold_label(cell)]])
    if len(labels.levels) > min(MAX_LEVELS, len(first.values) // 4):
        raise InputError(
            "too-many-levels",
            f"The covariate “{first.name}” has {len(labels.levels):,} different values, "
            "too many to treat as categories.",
            "Use a column of plain numbers, such as age in years, or one with a few categories.",
            first.place(),
            f"such as “{labels.levels[0]}”",
        )
    return labels


def read_site(roster: Roster, found: Found) -> Covariate:
    labels, first = roster.gather_labels(found), found[0][1]
    if len(labels.levels) > MAX_SITES:
        cause = f"The site, “{first.name}”, has more than {MAX_SITES} different values."
        raise InputError("too-many-levels", cause, "Choose the column of sites.", first.place())
    return labels


def read_families(roster: Roster, found: Found) -> Floats:
    """Return a number for each person's family.

    NaN for someone with none. PLINK writes 0 for that, which then outnumbers every family.
    """
    labels = roster.gather_labels(found)
    if "0" not in labels.levels:
        return labels.values
    zero, known = labels.levels.index("0"), labels.values[~np.isnan(labels.values)]
    sizes = np.bincount(known.astype(np.intp))
    unknown = sizes[zero] > np.delete(sizes, zero).max(initial=0)
    return np.where((labels.values == zero) & unknown, np.nan, labels.values)
