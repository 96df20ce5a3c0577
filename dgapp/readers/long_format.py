"""From a row for each value to a row for each person."""

from collections import Counter
from dataclasses import replace

from dgapp.core.notice import InputError, Notice, counted, listing
from dgapp.readers.cells import Column, fold
from dgapp.readers.formats.grid import check_size
from dgapp.readers.samples import DESCRIPTION
from dgapp.readers.sheet import Sheet

MAX_CELLS = 100_000_000


def widened(sheet: Sheet, id_column: str, names_from: str, values_from: str) -> Sheet:
    """Other columns are kept, though not as measures, if they have one value for each person."""
    ids, names, values = map(sheet.column, (id_column, names_from, values_from))
    people = {person: i for i, person in enumerate(dict.fromkeys(ids.cells))}
    measures = dict.fromkeys(filter(None, names.cells))
    check_size(sheet.file, len(people), len(measures))
    if len(people) * len(measures) > min(MAX_CELLS, 100 * len(sheet)):
        raise InputError(
            "long-format",
            f"Hardly anyone shares the names in {names.name}, so it does not name measures.",
            "Choose the column that says what each row's value is.",
            names.place(),
        )
    _refuse_mixed_units(sheet, names)
    positions = [people[person] for person in ids.cells]
    wide = {name: ([""] * len(people), [0] * len(people)) for name in measures}
    for i, name, cell, row in zip(positions, names.cells, values.cells, values.rows, strict=True):
        if name:
            wide[name][0][i], wide[name][1][i] = cell, row

    last_rows = list(dict(zip(positions, range(len(sheet)), strict=True)).values())
    columns = [ids.take(last_rows)]
    for column in sheet.columns:
        if column not in (ids, names, values) and column.name not in measures:
            filled = {pair for pair in zip(positions, column.cells, strict=True) if pair[1]}
            if len(value_of := dict(filled)) == len(filled):
                cells = [value_of.get(i, "") for i in range(len(people))]
                described = column.take(last_rows)
                columns.append(replace(described, cells=cells, aside=column.aside or DESCRIPTION))
    columns += (
        replace(values, name=name, cells=cells, rows=rows, aside="", codes=None)
        for name, (cells, rows) in wide.items()
    )
    cause = (
        f"Turned a long table into {counted(len(measures), 'measure')}, with names from "
        f"{names.name} and values from {values.name}."
    )
    return replace(sheet, columns=columns).noting(Notice("long-format", "info", cause))


def _refuse_mixed_units(sheet: Sheet, names: Column) -> None:
    units = sheet.find(r"\w*units?")
    pairs = (
        {pair for pair in zip(names.cells, units.cells, strict=True) if all(pair)} if units else ()
    )
    uses = Counter(name for name, _ in {(name, fold(unit)) for name, unit in pairs})
    if units and (mixed := sorted(name for name, count in uses.items() if count > 1)):
        cause = f"Values of {listing(mixed)} are in different units."
        remedy = "Convert them to one unit, or keep only the rows with one."
        raise InputError("mixed-units", cause, remedy, units.place())
