"""ADNI's code books, missing codes and bookkeeping columns."""

import re
from dataclasses import replace

from dgapp.core.notice import listing
from dgapp.readers.cells import Column, fold_label, letters, number_text
from dgapp.readers.identifiers import PTID
from dgapp.readers.numbers import parse
from dgapp.readers.sheet import Sheet

BOOKKEEPING = "part of ADNI's records, not a measure"

_STAGES = {"1": "CN", "2": "MCI", "3": "Dementia"}
_CHANGES = {
    code: stage
    for stage, codes in (("CN", "179"), ("MCI", "248"), ("Dementia", "356"))
    for code in codes
}
_DIAGNOSES = {"diagnosis": _STAGES, "dxcurren": _STAGES, "dxchange": _CHANGES}
_BOOKS = _DIAGNOSES | {
    "ptgender": {"1": "Male", "2": "Female"},
    "pthand": {"1": "Right", "2": "Left"},
}
_VISITS = {"v01": "sc", "v02": "scmri", "v03": "bl", "4_sc": "sc", "4_bl": "bl"}
_CODES = ("-1", "-4")
_NEGATIVE = re.compile(r"[-−][\d.,]+(e.\d+)?", re.IGNORECASE)
_SIGNED = re.compile(r"centiloid|pacc|^adni_(mem|ef|lan|vs)|^phc_|z_?score|_z$|^z_", re.IGNORECASE)
_PERSONAL = re.compile(r"r?id|column\d+|pt\w+|genotype|apoe4?|ap(gen|vol|rec|amb|res|usa)\w+")
_RECORDS = re.compile(
    r"phase|colprot|origprot|site(id)?|viscode2?|\w*date2?(bl)?|updatestamp|\w*version(bl)?|fsver"
    r"|loni[su]id|imageuid(bl)?|imagetype|status|\w*qc|qcflag|hasqcerror|ddcrfversionlabel"
    r"|fldstreng(bl)?|fieldstrength|imageresolution|tracer\w*|amyloidstatus\w*|batch|kit|stds"
    r"|aptestdt|comments?|languagecode|ptdob\w*|m|month(bl)?|yearsbl|totalvox|nanvox"
)


def is_adni(sheet: Sheet) -> bool:
    """Other studies call their IDs RID too, so a second sign is needed."""
    ptid = sheet.find("ptid")
    if ptid and any(map(PTID.fullmatch, ptid.cells[:20])):
        return True
    signs = r"viscode2?|colprot|origprot|dxcurren|dxchange|apgen1|ptgender|st\d+(sv|cv|ta)"
    return bool(sheet.find("rid|ptid") and sheet.find(signs))


def describes_the_person(sheet: Sheet) -> bool:
    """APOERES and PTDEMOG have visit codes, but say what holds at every visit."""
    return (
        sheet.find(r"apgen1|genotype|ptdob\w*|ptgender") is not None
        and is_adni(sheet)
        and all(_PERSONAL.fullmatch(n) or _RECORDS.fullmatch(n) for n in map(letters, sheet.names))
    )


def decoded(sheet: Sheet) -> Sheet:
    sheet = replace(sheet, columns=[_column(column) for column in sheet.columns])
    # Each phase of ADNI filled in a diagnosis column of its own.
    books = [column for column in map(sheet.find, _DIAGNOSES) if column]
    if len(books) > 1 or (books and letters(books[0].name) != "diagnosis"):
        name = books[0].name if letters(books[0].name) == "diagnosis" else "DIAGNOSIS"
        cause = f"{name} is the first that is filled in of {listing(c.name for c in books)}."
        sheet = sheet.with_columns(_first_filled(name, books).noting("adni-diagnosis", cause))
    if (age := sheet.find("age")) and (since := sheet.find("yearsbl")):
        sheet = sheet.with_columns(_age_at_the_visit(age, since))
    if own := sheet.find("viscode"):
        visits = [sheet.find("viscode2"), own.mapped(lambda cell: _VISITS.get(cell.lower(), cell))]
        columns = [column for column in visits if column]
        sheet = sheet.with_columns(_first_filled(columns[0].name, columns))
    return sheet


def _age_at_the_visit(age: Column, since: Column) -> Column:
    """ADNIMERGE repeats the age at baseline in every row."""
    mark = "," if "," in since.dialect.decimal_marks else "."
    cells = list(age.cells)
    for i, cell in enumerate(since.cells):
        if (years := parse(cell, mark)) and (start := parse(cells[i], mark)):
            cells[i] = number_text(round(start + years, 2))
    cause = f"{age.name} is the age at baseline, plus {since.name} at later visits."
    return replace(age, cells=cells).noting("age-at-visit", cause)


def _first_filled(name: str, columns: list[Column]) -> Column:
    rows = zip(*(column.cells for column in columns), strict=True)
    return replace(columns[0], name=name, cells=[next(filter(None, row), "") for row in rows])


def _column(column: Column) -> Column:
    name = letters(column.name)
    column = _without_codes(column)
    if _RECORDS.fullmatch(name):
        return replace(column, aside=BOOKKEEPING)
    book = _BOOKS.get(name, {})
    codes = {fold_label(cell) for cell in set(column.cells) if cell} if book else set()
    if not codes & book.keys() or "0" in codes:  # with a zero, someone has recoded it
        return column
    meanings = listing((f"{code} as {book[code]}" for code in sorted(codes & book.keys())), 9)
    return column.mapped(lambda cell: book.get(fold_label(cell), cell)).noting(
        "adni-code-book", f"Read {column.name} by ADNI's code book: {meanings}."
    )


def _without_codes(column: Column) -> Column:
    """-1 and -4 mean missing, except in a column whose real values can be negative."""
    negative = {cell for cell in set(column.cells) if _NEGATIVE.fullmatch(cell)}
    codes = {cell for cell in negative if fold_label(cell.replace("−", "-")) in _CODES}
    if not codes:
        return column
    if negative - codes or _SIGNED.search(column.name):
        cause = f"In {column.name}, -1 and -4 were read as numbers, since it can be negative."
        return column.noting("negative-values", cause)
    blanked = column.mapped(lambda cell: "" if cell in codes else cell)
    return replace(blanked, had_missing_codes=True)
