"""What a sheet's columns are for: the ID, the visit and, in long format, names and values."""

import re
from dataclasses import dataclass, replace

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place
from dgapp.core.sources import DataFile
from dgapp.readers import adni
from dgapp.readers.cells import MISSING, Column, fold_label
from dgapp.readers.dates import date_column
from dgapp.readers.files import Memo
from dgapp.readers.formats import olink
from dgapp.readers.formats.opening import open_sheet
from dgapp.readers.identifiers import is_identifier, recognise_id
from dgapp.readers.numbers import is_numeric, parse
from dgapp.readers.samples import link_samples
from dgapp.readers.sheet import Sheet
from dgapp.readers.visits import visit_column

_NAMES = (
    "assay|analyte|protein|(bio)?marker|roi(name)?|region(name)?|struct(ure|name)|feature",
    "measure|variable|param(eter)?|test(name)?|name",
)
_VALUES = ("npx", "value|result|conc(entration)?|aval", "mean|suvr")
_BIDS_SESSION = re.compile(r"(sub-[^\W_]+)_(ses-[^\W_]+)")
_FLAGS = ({"0", "1"}, {"yes", "no"}, {"true", "false"})
_PEDIGREE = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]


@dataclass(frozen=True, eq=False)
class Layout:
    """The sheet, with codes decoded and missing values blank, and names of its columns."""

    sheet: Sheet
    id: str | None
    visit: str | None = None
    names_from: str | None = None
    values_from: str | None = None


_layouts: Memo[Layout] = Memo(48)


def lay_out(sheet: Sheet, file: DataFile, monitor: Monitor) -> Layout:
    encoding = file.samples_encoding or file.encoding
    manifest = file.samples and open_sheet(file.samples, None, monitor, encoding)
    choices = file.model_dump_json(exclude={"visit", "keep", "qc", "repeats"})
    key = sheet, manifest, choices, file.visit is None
    return _layouts.get(key, lambda: _lay_out(sheet, manifest or None, file))


def _lay_out(sheet: Sheet, manifest: Sheet | None, file: DataFile) -> Layout:
    if olink.is_olink(sheet):
        sheet = olink.without_controls(sheet)
    if sheet.names[:6] == _PEDIGREE:
        pedigree = (replace(c, aside="part of PLINK's pedigree") for c in sheet.columns[:6])
        sheet = sheet.with_columns(*pedigree)
    identifier = guess_id(sheet)
    first, count = sheet.columns[0], len(sheet)
    if count >= 10 and all(cell == str(i + 1) for i, cell in enumerate(first.cells)):
        sheet = sheet.with_columns(replace(first, aside="the number of the row"))
    if manifest:
        samples = sheet.find("sample(id|name)?") or sheet.column(identifier or sheet.names[0])
        sheet, identifier = link_samples(sheet, samples, manifest)
        sheet = replace(sheet, code_pages=sheet.code_pages + manifest.code_pages)
    if file.id:
        identifier = sheet.column(file.id).name

    names = sheet.column(file.names_from) if file.names_from else sheet.find(*_NAMES)
    blank = _Blanker(file)
    # "Na" is sodium, among the names of analytes.
    sheet = replace(sheet, columns=[c if c is names else blank(c) for c in sheet.columns])
    if adni.is_adni(sheet):
        sheet = adni.decoded(sheet)
    if identifier is None:
        return Layout(sheet, None)
    sheet = _split_sessions(sheet, sheet.column(identifier))

    ids = sheet.column(identifier).cells
    values = sheet.column(file.values_from) if file.values_from else sheet.find(*_VALUES)
    stated = file.names_from or file.values_from
    if stated and (not names or not values or len({identifier, names.name, values.name}) < 3):
        raise InputError(
            "long-format",
            "Long format needs a column of names and a column of values, besides the IDs.",
            "Choose both.",
            Place(sheet.file),
        )
    if not (names and values and (stated or _is_long(ids, names, values))):
        sheet = sheet.with_columns(blank(sheet.column(names.name))) if names else sheet
        names = values = None

    measures = names.cells if names else ids
    rows = [row for row in zip(ids, measures, strict=True) if row[0]]
    visit = visit_column(sheet, expected=bool(file.visit) or len(set(rows)) < len(rows))
    if file.visit_column:
        visit = sheet.column(file.visit_column)
    elif adni.describes_the_person(sheet):
        visit = None
    return Layout(
        sheet, identifier, *(column.name if column else None for column in (visit, names, values))
    )


def guess_id(sheet: Sheet) -> str | None:
    """The column named as an ID or, failing that, a first column of text that never repeats."""
    # A column called Patient may say only whether someone is one.
    named = (column for column in sheet.columns if is_identifier(column.name))
    flags = {c.name for c in named if len(sheet) > 4 and {*map(fold_label, {*c.cells})} in _FLAGS}
    names = [name for name in sheet.names if name not in flags]
    if (position := recognise_id(names)) is not None:
        return names[position]
    first = [cell for cell in sheet.columns[0].cells if cell]
    if sheet.columns[0] is date_column(sheet):
        return None
    if len(set(first)) == len(first) and all(parse(cell) is None for cell in first):
        # With numbers for names, the table has no header and that row is a person.
        return sheet.names[0] if all(parse(name) is None for name in sheet.names) else None
    return None


class _Blanker:
    def __init__(self, file: DataFile) -> None:
        self._decimal = file.decimal
        self._codes = {fold_label(code) for code in file.missing}
        # A quick test, as folding every cell is slow.
        self._beginnings = (*self._codes, *map(str.lower, file.missing))

    def __call__(self, column: Column) -> Column:
        signs = "+" in column.cells  # then "-" is negative, and not missing
        blanked = column.mapped(lambda cell: cell if signs and cell == "-" else self._cell(cell))
        if codes := column.codes:
            codes = [code if cell else "" for code, cell in zip(codes, blanked.cells, strict=True)]
        dialect = replace(column.dialect, stated_decimal=self._decimal)
        return replace(blanked, dialect=dialect, codes=codes)

    def _cell(self, cell: str) -> str:
        lower = cell.lower()
        listed = lower.startswith(self._beginnings) and fold_label(cell) in self._codes
        return "" if listed or lower in MISSING else cell


def _is_long(ids: list[str], names: Column, values: Column) -> bool:
    """Whether people have several rows, and it is the names that tell them apart."""
    people = len(set(ids))
    varied = people < len(ids) and len(set(zip(ids, names.cells, strict=True))) > 1.2 * people
    return varied and is_numeric(replace(values, cells=values.cells[:1000]))


def _split_sessions(sheet: Sheet, ids: Column) -> Sheet:
    """sub-01_ses-M00 is a person and a visit."""
    if not all(_BIDS_SESSION.fullmatch(cell) for cell in ids.cells if cell) or not any(ids.cells):
        return sheet
    visits = replace(ids.mapped(lambda cell: _BIDS_SESSION.sub(r"\2", cell)), name="session")
    return sheet.with_columns(ids.mapped(lambda cell: _BIDS_SESSION.sub(r"\1", cell)), visits)
