"""A sheet with one row for each participant."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from dgapp.core.notice import InputError, Notice, Place, counted, listing
from dgapp.core.study import Source
from dgapp.readers.cells import MISSING, Column, fold, fold_label
from dgapp.readers.delimited import Sheet, read_sheet
from dgapp.readers.identifiers import recognise_id
from dgapp.readers.numbers import parse

_SUMMARY_ROW = re.compile(r"((grand )?totals?|sum|mean|average|median|sd|stdev):?")


@dataclass(frozen=True, eq=False)
class Table:
    file: Path
    ids: list[str]
    columns: list[Column]  # all but the ID's
    notices: tuple[Notice, ...]


def read_tables(source: Source) -> list[Table]:
    return [
        read_table(file, id_column, source.missing, source.decimal)
        for file, id_column in zip(source.files, source.id_columns, strict=True)
    ]


def read_table(
    file: Path,
    id_column: str | None = None,
    missing: Sequence[str] = (),
    decimal: str | None = None,
) -> Table:
    return _table(read_sheet(file), id_column, tuple(missing), decimal)


@lru_cache(maxsize=32)  # an unchanged file gives the same sheet
def _table(
    sheet: Sheet, id_column: str | None, missing: tuple[str, ...], decimal: str | None
) -> Table:
    file = sheet.file
    position = _id_position(sheet, id_column)
    ids = [cells[position] for cells in sheet.records]
    kept = [i for i, text in enumerate(ids) if text.lower() not in MISSING]
    while kept and _SUMMARY_ROW.fullmatch(fold(ids[kept[-1]])):
        kept.pop()
    ids, rows = [ids[i] for i in kept], [sheet.rows[i] for i in kept]
    place = Place(file, column=sheet.names[position])
    _refuse_repeats(ids, rows, place)

    notices = sheet.notices
    if skipped := sorted(set(sheet.rows) - set(rows)):
        cause = f"Left out {counted(len(skipped), 'row')} with totals or with no participant ID."
        notices += (Notice("no-id", "warning", cause, "", place, f"row {listing(skipped)}"),)

    dialect = replace(sheet.dialect, stated_decimal=decimal)
    codes = {fold_label(code) for code in missing}
    beginnings = (*codes, *map(str.lower, missing))  # a quick test, as folding every cell is slow
    columns = []
    for j, (name, *cells) in enumerate(
        zip(sheet.names, *(sheet.records[i] for i in kept), strict=True)
    ):
        if j != position:
            cells = ["" if cell.lower() in MISSING else cell for cell in cells]
            if codes:
                alike = (cell for cell in cells if cell.lower().startswith(beginnings))
                coded = {cell for cell in alike if fold_label(cell) in codes}
                cells = ["" if cell in coded else cell for cell in cells]
            columns.append(Column(name, cells, file, rows, dialect))
    return Table(file, ids, columns, notices)


def guess_id(sheet: Sheet) -> int | None:
    """The column named as an ID or, failing that, a first column of text that never repeats."""
    position = recognise_id(sheet.names)
    first = [cells[0] for cells in sheet.records if cells[0]]
    if position is None and len(set(first)) == len(first) and all(parse(c) is None for c in first):
        # With numbers for names, the table has no header and that row is a person.
        return 0 if all(parse(name) is None for name in sheet.names) else None
    return position


def _id_position(sheet: Sheet, name: str | None) -> int:
    if name is not None:
        if found := same_name(name, sheet.names):
            return sheet.names.index(found[0])
        raise no_such_column(name, sheet.names, sheet.file)
    position = guess_id(sheet)
    if position is None:
        raise InputError(
            "no-id-column",
            "No column was recognised as the participant ID.",
            "State which column holds it, and check that the table has a row of column names.",
            Place(sheet.file),
            f"the columns are {listing(sheet.names)}",
        )
    return position


def _refuse_repeats(ids: list[str], rows: list[int], place: Place) -> None:
    first_row: dict[str, int] = {}
    for identifier, row in zip(ids, rows, strict=True):
        if first_row.setdefault(identifier, row) != row:
            raise InputError(
                "repeated-id",
                "A participant ID is repeated.",
                "Keep one row for each person, such as the baseline visit.",
                place,
                f"“{identifier}” is in rows {first_row[identifier]} and {row}",
            )


def same_name(name: str, names: Sequence[str]) -> list[str]:
    """The name itself if it is there, or else its other spellings."""
    return [name] if name in names else [other for other in names if fold(other) == fold(name)]


def no_such_column(name: str, names: Sequence[str], file: Path | None) -> InputError:
    close = difflib.get_close_matches(name, names, n=1)
    return InputError(
        "missing-column",
        f"There is no column “{name}”.",
        f"Did you mean “{close[0]}”?" if close else "Check the name against the file.",
        Place(file),
        "" if close else f"the columns are {listing(dict.fromkeys(names))}",
    )
