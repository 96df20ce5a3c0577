"""Choose one row where a person has several for one visit."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from dgapp.core.notice import InputError, Notice, counted, people_named
from dgapp.readers import adni, quality
from dgapp.readers.cells import Column, fold
from dgapp.readers.dates import date_column, read_dates
from dgapp.readers.formats import olink
from dgapp.readers.identifiers import is_identifier
from dgapp.readers.layout import Layout
from dgapp.readers.numbers import parse
from dgapp.readers.sheet import Sheet
from dgapp.readers.visits import baseline_rank

Preference = tuple[str, Sequence[float]]  # in words, and a rank for each row: the lowest wins
_BASELINE_FIRST = "baseline before screening"


def one_row_each(sheet: Sheet, layout: Layout, ids: Column, rule: str | None) -> Sheet:
    """In long format, one for each person and measure."""
    keys: Sequence[Hashable] = ids.cells
    if layout.names_from:
        keys = list(zip(ids.cells, sheet.column(layout.names_from).cells, strict=True))
    counts = Counter(keys)
    if len(counts) == len(keys):
        return sheet
    rivals: dict[Hashable, list[int]] = {}
    for i, key in enumerate(keys):
        if counts[key] > 1:
            rivals.setdefault(key, []).append(i)
    if adni.describes_the_person(sheet) and not sheet.find("apgen1|genotype"):
        return _merged(sheet, keys, rivals)

    preferences = list(_preferences(sheet, layout, rule))
    data = [c for c in sheet.columns if not c.aside and not is_identifier(c.name)]
    if layout.values_from:
        data = [sheet.column(layout.values_from)]
    elif adni.describes_the_person(sheet):
        data = [c for c in data if c.name.lower().startswith(("apgen", "genotype"))]
        preferences = [("the one that is filled in", [not cell for cell in data[0].cells])]
        preferences += _by_order(sheet, rule)
    losers: set[int] = set()
    used: set[str] = set()
    screenings: dict[int, int] = {}
    stage = dict(preferences).get(_BASELINE_FIRST)
    for rows in rivals.values():
        best = rows
        for words, ranks in preferences:
            lowest = min(ranks[i] for i in best)
            if len(fewer := [i for i in best if ranks[i] == lowest]) < len(best):
                used.add(words)
                best = fewer
        for other in best[1:]:
            if any(column.cells[other] != column.cells[best[0]] for column in data):
                raise _repeated(ids, best[0], other)
            used.add("one of those that are the same")
        losers |= {*rows} - {best[0]}
        if stage and len(earlier := [i for i in rows if stage[i] > stage[best[0]]]) == 1:
            screenings[best[0]] = earlier[0]
    # Two scans are never mixed, but a diagnosis or a score may be recorded only at screening.
    if not layout.names_from and not quality.rating_column(sheet) and not sheet.find("imageuid"):
        sheet = _completed(sheet, screenings)

    order = [*(words for words, _ in preferences), "one of those that are the same"]
    people = list(dict.fromkeys(ids.cells[rows[0]] for rows in rivals.values()))
    cause = (
        f"{counted(len(people), 'person', 'people')} had several rows, and one was kept: "
        f"{', then '.join(dict.fromkeys(words for words in order if words in used))}."
    )
    notice = Notice("repeated-rows", "info", cause, details=people_named(people))
    return sheet.where(i not in losers for i in range(len(sheet))).noting(notice)


def _completed(sheet: Sheet, donors: dict[int, int]) -> Sheet:
    columns = []
    for column in sheet.columns:
        gaps = {i: j for i, j in donors.items() if column.cells[j] and not column.cells[i]}
        if gaps:
            taken = column.take([gaps.get(i, i) for i in range(len(sheet))])
            cause = (
                f"For {counted(len(gaps), 'person', 'people')}, {column.name} is from screening."
            )
            column = taken.noting("from-screening", cause)
        columns.append(column)
    return replace(sheet, columns=columns)


def _repeated(ids: Column, first: int, second: int) -> InputError:
    rows = f"in rows {ids.rows[first]} and {ids.rows[second]}" if ids.rows[first] else "there twice"
    return InputError(
        "repeated-id",
        "A participant ID is repeated, with different values.",
        "State the column of visits, or the columns of a long format, or which of a person's "
        "rows to keep.",
        ids.place(),
        f"“{ids.cells[first]}” is {rows}",
    )


def _preferences(sheet: Sheet, layout: Layout, rule: str | None) -> Iterator[Preference]:
    yield "the best in quality control", quality.ratings(sheet)
    if olink.is_olink(sheet):
        yield "the best in quality control", olink.warned(sheet)
    if layout.values_from:
        yield "the one with a value", [not cell for cell in sheet.column(layout.values_from).cells]
    from_adni = adni.is_adni(sheet)
    if from_adni and (diagnosis := sheet.find("diagnosis", "dx")):
        yield "the one with a diagnosis", [not cell for cell in diagnosis.cells]
    if layout.visit:
        visits = sheet.column(layout.visit).cells
        ranks = {cell: baseline_rank(cell) for cell in set(visits)}
        if None not in ranks.values():
            yield _BASELINE_FIRST, [ranks[cell] or 0 for cell in visits]
    yield from _by_order(sheet, rule)
    # With every visit in play, the rows are not repeats of one scan, and the user must choose.
    if from_adni and layout.visit:
        yield from _adni_preferences(sheet)


def _by_order(sheet: Sheet, rule: str | None) -> Iterator[Preference]:
    if rule:
        sign = 1 if rule == "first" else -1
        if dates := date_column(sheet):
            yield f"the {rule} by date", _ranks(sign * read_dates(dates))
        yield f"the {rule} in the file", range(0, sign * len(sheet), sign)


def _adni_preferences(sheet: Sheet) -> Iterator[Preference]:
    for name, wanted, words in (
        ("status", "complete", "a complete run"),
        ("imagetype", "non-accelerated t1", "a non-accelerated scan"),
        ("batch", "median", "the median of the batches"),
    ):
        if column := sheet.find(name):
            yield words, [fold(cell) != wanted for cell in column.cells]
    if field := sheet.find("fldstreng|fieldstrength"):
        counts = Counter(field.cells)
        yield "the commoner field strength", [-counts[cell] for cell in field.cells]
    for dates, sign, words in (
        (date_column(sheet), 1, "the earliest"),
        (sheet.find("rundate|processdate"), -1, "the one processed last"),
    ):
        with suppress(InputError):  # unreadable dates decide nothing
            if dates:
                yield words, _ranks(sign * read_dates(dates))
    if images := sheet.find("imageuid|loniuid"):
        yield "the later image", [-(parse(cell.lstrip("I")) or 0) for cell in images.cells]


def _ranks(days: np.ndarray) -> list[float]:
    return np.nan_to_num(days, nan=np.inf).tolist()


def _merged(sheet: Sheet, keys: Sequence[Hashable], rivals: dict[Hashable, list[int]]) -> Sheet:
    """ADNI asks for demographics again in each phase, and often leaves them blank."""
    if dates := date_column(sheet):
        with suppress(InputError):
            days = _ranks(read_dates(dates))
            rivals = {key: sorted(rows, key=days.__getitem__) for key, rows in rivals.items()}
    columns = []
    for column in sheet.columns:
        cells = list(column.cells)
        for rows in rivals.values():
            cells[rows[0]] = next((cells[i] for i in rows if cells[i]), "")
        columns.append(replace(column, cells=cells))
    cause = (
        f"{counted(len(rivals), 'person', 'people')} had several rows of demographics. Each value "
        "is the earliest that was filled in."
    )
    merged = replace(sheet, columns=columns).noting(Notice("repeated-rows", "info", cause))
    return merged.where(key not in rivals or rivals[key][0] == i for i, key in enumerate(keys))
