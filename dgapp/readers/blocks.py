"""Which columns of a block's tables are features, and their values."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from dgapp.atlases.matching import (
    is_cortical_thickness,
    is_whole_brain_measure,
    match_feature,
    match_features,
)
from dgapp.core.cohort import Block
from dgapp.core.notice import InputError, Notice, Place, counted, listing
from dgapp.core.study import BlockSource
from dgapp.readers.cells import fold
from dgapp.readers.identifiers import is_identifier
from dgapp.readers.numbers import is_numeric, number_notices, read_numbers
from dgapp.readers.roster import Found, Roster, by_name
from dgapp.readers.table import Table, no_such_column, same_name

IN_USE = "the diagnosis, target or a covariate"
IDENTIFIER = "an identifier"
TEXT = "text, not numbers"
WHOLE_BRAIN = "a whole-brain total, not a region"

_DEMOGRAPHIC = re.compile(
    r"(pt)?(age|sex|gender|male|female|educ|educat|education)([ _](years|bl))?"
)


def is_demographic(name: str) -> bool:
    return _DEMOGRAPHIC.fullmatch(fold(name)) is not None


def reason_to_leave_out(name: str, found: Found, in_use: Collection[str]) -> str | None:
    """Why a column is no feature by default. `in_use` has folded names."""
    if fold(name) in in_use:
        return IN_USE
    if is_identifier(name):
        return IDENTIFIER
    if not all(is_numeric(column) for _, column in found):
        return TEXT
    return WHOLE_BRAIN if is_whole_brain_measure(name) else None


def read_block(
    source: BlockSource, tables: Sequence[Table], roster: Roster, in_use: Collection[str]
) -> tuple[Block, list[Notice]]:
    columns = by_name(tables)

    def spelled(names: Sequence[str]) -> set[str]:
        spellings = {name: same_name(name, list(columns)) for name in names}
        for name, found in spellings.items():
            if not found:
                raise no_such_column(name, list(columns), source.files[0])
        return {spelling for found in spellings.values() for spelling in found}

    wanted = (spelled(source.columns) if source.columns else set(columns)) - spelled(source.exclude)
    names: list[str] = []
    left_out: dict[str, list[str]] = {}
    for name in filter(wanted.__contains__, columns):
        reason = reason_to_leave_out(name, columns[name], in_use)
        # Text in a column that was asked for, or that is a brain region, is an error to report.
        insisted = (source.columns and reason in (TEXT, WHOLE_BRAIN)) or (
            reason == TEXT and match_feature(name, source.name).region
        )
        if reason and not insisted:
            left_out.setdefault(reason, []).append(name)
        else:
            names.append(name)
    if not names:
        raise InputError(
            "no-features",
            f"The block {source.name} has no columns of measures.",
            "Choose a table with a row for each person and a column of numbers for each measure.",
            Place(source.files[0]),
        )

    features = match_features(names, source.name)
    values = np.column_stack([roster.gather(columns[name], read_numbers) for name in names])
    notices = [
        Notice(
            "not-features",
            "warning" if reason == TEXT and _has_numbers(columns, group) else "info",
            f"Not counted among the measures of {source.name}, being {reason}: {listing(group)}.",
        )
        for reason, group in left_out.items()
        if reason != IN_USE or source.columns
    ]
    zeros = (values == 0) & [is_cortical_thickness(feature, source.name) for feature in features]
    # Residuals and z-scores of thickness can be zero, and then there are negative values too.
    zeros &= ~(values < 0).any(axis=0)
    if zeros.any():
        values[zeros] = np.nan
        cause = (
            f"In {source.name}, {counted(int(zeros.sum()), 'thickness value')} of zero counted as "
            "missing, since that is how FreeSurfer marks a failed measurement."
        )
        notices.append(Notice("zero-thickness", "info", cause))
    if demographic := [name for name in names if is_demographic(name)]:
        cause = f"Among the measures of {source.name}: {listing(demographic)}."
        remedy = "If that is not meant, leave them out or make them covariates."
        notices.append(Notice("demographic-feature", "warning", cause, remedy))
    notices += number_notices(source.name, [c for name in names for _, c in columns[name]])
    return Block(source.name, features, values), notices


def _has_numbers(columns: dict[str, Found], names: Sequence[str]) -> bool:
    cells = (cell for name in names for _, column in columns[name] for cell in set(column.cells))
    return any(re.match(r"[<>+-]?\d", cell) for cell in cells)
