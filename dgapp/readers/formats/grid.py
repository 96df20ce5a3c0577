"""What the table formats share: how one is declared, and how the table is found among rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, Place, counted
from dgapp.readers.conventions.catalogue import CONVENTIONS
from dgapp.readers.conventions.convention import NO_MEASURE
from dgapp.readers.files import check_count
from dgapp.readers.sheets.identifiers import is_identifier, recognise_id
from dgapp.readers.sheets.numbers import decimal_marks, parse
from dgapp.readers.sheets.sheet import Column, Dialect, Positions, Row, Rows, Sheet, as_lines
from dgapp.readers.spelling import NAMES_MEASURES, are_tidy, letters, tidy

MAX_ROWS = 10_000_000
MAX_COLUMNS = 60_000
SAMPLE_ROWS = 60
_UNIT = re.compile(
    r"[(\[]?(([fpnuµμmk]?(g|mol|i?u|eq|kat)|10\^?\d+|cells|copies) ?/ ?([duµμm]?l|[mk]?g|mol)"
    r"|%|[cm]m\^?[23²³]?|ml|mmhg|kg|years?|ratio|npx|suvr)[)\]]?",
    re.IGNORECASE,
)
_OF_VARIABLES = re.compile(r"\b((variable|var|field|fld|column|item|element)+(name|id)?|name)\b")
_ABOUT_VARIABLES = re.compile(r"(label|description|descriptor|definition|meaning|codes|coding)\b")
Columns = Sequence[Floats | list[str]]


def check_size(file: Path, rows: int, columns: int) -> None:
    """Refuse a table that is past the limits."""
    check_count(file, rows, MAX_ROWS, "rows")
    check_count(file, columns, MAX_COLUMNS, "columns")


def first_rows(file: Path, rows: Rows) -> list[Row]:
    """Take enough rows to show the table's layout, and return them tidied."""
    head = []
    for number, cells in islice(rows, SAMPLE_ROWS):
        check_size(file, 0, len(cells))
        head.append((number, list(cells if are_tidy(cells) else map(tidy, cells))))
    return head


@dataclass(frozen=True)
class Header:
    """A table's column names, with the first rows of data under them."""

    file: Path
    names: list[str]
    sample: list[Row]
    notices: tuple[Notice, ...]
    as_written: Callable[[int], list[str]] | None = None  # fetches a column of numbers as text
    about: Mapping[str, Sequence[str]] = field(default_factory=dict)  # rows, by `Column`'s field

    def fitted(self, rows: Rows, monitor: Monitor) -> Rows:
        """Yield the sample and then `rows`, each with one cell for each name.

        Only empty cells at the end of a row may be added or dropped, and notes clear of the table.
        """
        width = len(self.names)
        needed = max(j for j, name in enumerate(self.names, start=1) if name)
        for number, cells in chain(self.sample, rows):
            monitor.check()
            if len(cells) == width:
                yield number, cells
            elif (len(cells) >= needed and _is_clear(cells[width:])) or is_note(*cells):
                yield number, (cells + [""] * width)[:width]
            else:
                raise InputError(
                    "ragged-row",
                    f"A row has {counted(len(cells), 'value')}, but there are {needed} column "
                    "names.",
                    "Look there for a note, a stray separator or quotation mark, or a file cut "
                    "short.",
                    Place(self.file, number),
                )

    def sheet(self, values: Columns, numbers: Positions, dialect: Dialect) -> Sheet:
        """Return the sheet of these values, without columns that have neither name nor value.

        `numbers` are those of the rows. The columns of text add their decimal marks to `dialect`.
        """
        if dialect.separator:
            texts = (each for each in values if isinstance(each, list))
            marks = dialect.decimal_marks | decimal_marks("\n".join(map(as_lines, texts)))
            hundreds = not marks and any(map(_is_of_hundreds, values))
            dialect = replace(dialect, decimal_marks=marks, has_hundreds=hundreds)
        rows, columns = np.asarray(numbers), []
        for j, (name, each) in enumerate(zip(self.names, values, strict=True)):
            written = self.as_written and partial(self.as_written, j)
            column = Column(name or f"column {j + 1}", each, self.file, rows, dialect)
            if name or column.filled.any():
                about: dict[str, Any] = {k: row[j] for k, row in self.about.items() if row[j:]}
                columns.append(replace(column, as_written=written, **about))
        return Sheet(self.file, columns, self.notices)


def _is_clear(beyond: list[str]) -> bool:
    """Return whether the cells to the right of a table are empty, or are words after a gap."""
    cells = list(map(tidy, beyond))
    return not any(cells[:1]) and all(parse(cell) is None for cell in cells if cell)


def is_note(first: str, *others: str) -> bool:
    """Return whether a row is only a remark, of three words or more, in its first cell."""
    return len(first.split()) >= 3 and not any(others) and parse(first.split()[-1]) is None


def _is_of_hundreds(values: Floats | list[str]) -> bool:
    return not isinstance(values, list) and bool(np.mean((values >= 100) & (values < 1000)) > 0.5)


def find_header(file: Path, head: list[Row], quoted_numbers: bool = False) -> Header:
    """Return the header among the first rows, under any title, export details or group names.

    `quoted_numbers` says that each row begins as R writes its number.
    """
    start = _header_position([cells for _, cells in head]) if head else 0
    if len(head) < start + 2:
        remedy = "Choose a table with column names, and rows of data under them."
        raise InputError("empty-file", "The file has no rows of data.", remedy, Place(file))
    (_, names), *body = head[start:]
    above = head[start - 1][1] if start else []
    about = {}
    only_words = all(map(str.isalpha, names))  # Years and Ratio may be names themselves
    if len(above) == len(names) and _are_units(names[1:]) and (above[0] or not only_words):
        about["unit"] = units_in(names)
        names = [name or unit for name, unit in zip(above, names, strict=True)]
    names, body = _with_corner(_under_groups(names, above), body)
    while len(body) > 1 and (kind := _describes(*(cells for _, cells in body))):
        cells = body.pop(0)[1]
        about[kind] = units_in(cells) if kind == "unit" else ["", *cells[1:]]
    if len(body) > 2 and body[1][1][0].startswith('{"ImportId"'):  # under Qualtrics' questions
        about["label"], body = body[0][1], body[2:]
    if len(names) < 2:
        cause = "The file has only one column: no commas, semicolons or tabs separate its values."
        remedy = "Choose a table with a column of IDs and columns of data."
        raise InputError("one-column", cause, remedy, Place(file))
    one_more = all(len(cells) == len(names) + 1 for _, cells in body)
    if (
        one_more
        and any(cells[-1] for _, cells in body)
        and (quoted_numbers or _has_row_names(names, body))
    ):
        names = ["", *names]  # R's write.table gives the row names no heading
    cause = f"Skipped {counted(start, 'line')} above a table's column names."
    skipped = Notice("title-rows", "info", cause, place=Place(file, head[0][0]))
    return Header(file, names, body, (skipped,) if start else (), about=about)


def _has_row_names(names: list[str], body: Sequence[Row]) -> bool:
    """Return whether the cell that has no heading is the first: the IDs then lie one further."""
    if (name := recognise_id(names)) is None:
        return True
    j = names.index(name)
    ids = [cells[j + 1] for _, cells in body]
    numbered = all(cells[0].isdigit() for _, cells in body)
    return numbered and len(set(ids)) == len(ids) and all(parse(cell) is None for cell in ids)


def _are_units(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return 2 * sum(map(bool, map(_UNIT.fullmatch, filled))) > len(filled)


def units_in(cells: Sequence[str]) -> list[str]:
    """Return each cell's unit, or nothing if it holds none."""
    return [cell.strip("()[]") if _UNIT.fullmatch(cell) else "" for cell in cells]


def _describes(cells: Sequence[str], *below: Sequence[str]) -> str:
    """Return which field of each `Column` a row under the names gives, if any."""
    if letters(cells[0]).startswith("uniprot"):
        return "accession"
    if cells[0] == NO_MEASURE:
        return "not_a_measure"
    if not _are_units(cells[1:]):
        return ""
    # Units stand above numbers. The genotype G/G, which could be grams per gram, does not.
    columns = [[c for row in below for c in row[j : j + 1] if c] for j in _with_units(cells)]
    numeric = sum(not own or any(parse(c) is not None for c in own) for own in columns)
    return "unit" if 2 * numeric >= len(columns) else ""


def _with_units(cells: Sequence[str]) -> list[int]:
    return [j for j, unit in enumerate(units_in(cells)) if unit]


def _under_groups(names: list[str], above: list[str]) -> list[str]:
    """Return repeated names with the headings above them, such as CSF and Plasma, if those differ.

    A heading in a merged cell holds until the next one.
    """
    uses = Counter(filter(None, names))
    groups: Iterable[str] = accumulate(above + [""] * len(names), lambda last, own: own or last)
    pairs = zip(groups, names, strict=False)
    full = [f"{group} {name}".strip() if uses[name] > 1 else name for group, name in pairs]
    return full if len(set(full) - {""}) == uses.total() else names


def _with_corner(names: list[str], body: list[Row]) -> tuple[list[str], list[Row]]:
    """Return the names and rows of a table whose first columns are headed further down.

    Rows about the samples may stand between, with those columns empty.
    """
    width = next((j for j, name in enumerate(names) if name), 0)
    row = next((i for i, (_, cells) in enumerate(body[:-1]) if cells[0]), None)
    if not width or row is None:
        return names, body
    cells, below = body[row][1], [cells for _, cells in body[row + 1 :]]
    corner = cells[: width + bool(row)]
    headings = [c for c in corner if is_identifier(c) or NAMES_MEASURES.fullmatch(letters(c))]
    numbers = any(parse(cell) is not None for cell in (corner if row else cells))
    if not headings or numbers or any(headings[0] in own for own in below):
        return names, body
    return [*corner, *names[len(corner) :]], body[row + 1 :]


def _header_position(rows: Sequence[list[str]]) -> int:
    # The first cell always counts, since R and pandas leave it empty in a header.
    filled = [1 + sum(map(bool, cells[1:])) for cells in rows]
    wide = [i for i, count in enumerate(filled) if 2 * count > max(filled)]
    # Rows about the samples, such as their order of injection, begin further to the right.
    indent = {i: next((j for j, cell in enumerate(rows[i]) if cell), 0) for i in wide}
    above_data = wide[:1]
    for i in wide[1:]:
        if all(parse(cell) is None for cell in rows[i]):
            above_data.append(i)
        elif indent[i] < min(indent.values()) + 2:
            break
    for i in above_data:  # a data dictionary is all words, and "ID" is among its variables
        headings = " ".join(map(letters, rows[i]))
        if _OF_VARIABLES.search(headings) and _ABOUT_VARIABLES.search(headings):
            return i
    # A word that its column or row repeats, as the group Patient is, heads no column.
    cells = Counter(pair for i in above_data for pair in enumerate(rows[i]))
    uses = {i: Counter(rows[i]) for i in above_data}
    once = {
        i: [c for j, c in enumerate(rows[i]) if cells[j, c] == 1 and uses[i][c] < 3] for i in uses
    }
    named = [i for i in above_data if recognise_id(once[i])]
    return max(named or above_data, key=lambda i: len(set(rows[i][1:]) - {""}))


def vendor_sheet(
    file: Path, head: list[Row], rest: Rows, separator: str, monitor: Monitor
) -> Sheet | None:
    """Return the sheet if the file has a vendor's own layout. If not, `rest` is left unread."""
    tidied = chain(head, ((number, list(map(tidy, cells))) for number, cells in rest))
    rows = next(filter(None, (each.rearranged(file, head, tidied) for each in CONVENTIONS)), None)
    if rows is None:
        return None
    header = find_header(file, first_rows(file, rows))
    numbers, records = zip(*header.fitted(rows, monitor), strict=True)
    values = [list(cells) for cells in zip(*records, strict=True)]
    return header.sheet(values, numbers, Dialect(separator))


@dataclass(frozen=True)
class OpenFile:
    """A file's unpacked content, with what the user has stated about it."""

    path: Path
    content: bytes
    sheet: str | None
    encoding: str | None


@dataclass(frozen=True)
class Format:
    """A kind of table file. It is recognised by its content, and never by its name."""

    name: str  # in a list of formats, such as "SPSS"
    description: str  # completes "Choose ..."
    suffixes: tuple[str, ...]  # that file dialogs show
    recognises: Callable[[bytes], bool]
    read: Callable[[OpenFile, Monitor], Sheet]
