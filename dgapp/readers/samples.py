"""A sample sheet, which says whose each sample is and from which visit."""

from collections import Counter
from dataclasses import replace

from dgapp.core.notice import InputError, Notice, Place, counted, listing
from dgapp.readers.cells import Column, fold
from dgapp.readers.identifiers import is_identifier, loose, recognise_id
from dgapp.readers.sheet import Sheet
from dgapp.readers.visits import visit_column

DESCRIPTION = "a description of the person or sample"


def link_samples(sheet: Sheet, samples: Column, manifest: Sheet) -> tuple[Sheet, str | None]:
    """The sheet with the manifest's columns, and the one among them that names participants."""
    key = _key_column(samples, manifest)
    # Where one spelling could be two samples, only an exact match will do.
    alike = Counter(loose(cell) for cell in {*key.cells}) | Counter(map(loose, {*samples.cells}))
    plain = {c: c if alike[loose(c)] > 1 else loose(c) for c in {*key.cells, *samples.cells} if c}
    used = {plain[cell] for cell in {*samples.cells} if cell}
    position: dict[str, int] = {}
    for i, cell in enumerate(key.cells):
        first = position.setdefault(plain[cell], i) if plain.get(cell) in used else i
        if any(c.cells[first] != c.cells[i] for c in manifest.columns if c is not key):
            raise InputError(
                "repeated-sample",
                "A sample is in the sample sheet twice, with different details.",
                "Keep one row for each sample.",
                key.place(i),
            )
    found = [position.get(plain.get(cell, "")) for cell in samples.cells]
    linked = sheet.where(i is not None for i in found)
    if unknown := sorted({c for c, i in zip(samples.cells, found, strict=True) if i is None}):
        cause = f"Left out {counted(len(unknown), 'sample')} that the sample sheet does not list."
        linked = linked.noting(
            Notice("unlisted-samples", "warning", cause, "", details=listing(unknown))
        )
    # The sample sheet has the last word on who and when, but never replaces a measure.
    visit = visit_column(sheet, expected=True)
    others = (c for c in sheet.columns if c is not visit and not is_identifier(c.name))
    measured = {fold(column.name) for column in others}
    added = manifest.take([i for i in found if i is not None])
    columns = [
        replace(column, aside=DESCRIPTION)
        for column, original in zip(added.columns, manifest.columns, strict=True)
        if original is not key and fold(column.name) not in measured
    ]
    names = [column.name for column in columns]
    replaced = set(map(fold, names))
    own = [
        replace(column, aside=DESCRIPTION) if column.name == samples.name else column
        for column in linked.columns
        if fold(column.name) not in replaced
    ]
    person = recognise_id(names)
    return replace(linked, columns=own + columns), None if person is None else names[person]


def _key_column(samples: Column, manifest: Sheet) -> Column:
    """Found by its name. Numbered samples would match numbered people too, so only
    samples with letters in their names are looked for by content.
    """
    namesakes = [column for column in manifest.columns if fold(column.name) == fold(samples.name)]
    named = manifest.find(r"sample(id|name|no|number)?|specimen(id)?|barcode|(scan|image)(id)?")
    own = set(map(loose, set(samples.cells))) - {""}

    def fits(column: Column) -> bool:
        return not own.isdisjoint(map(loose, set(column.cells)))

    candidates = [named] if named else namesakes
    if not candidates and not all(name.isdigit() for name in own):
        candidates = manifest.columns
    if key := next(filter(fits, candidates), None):
        return key
    raise InputError(
        "no-shared-samples",
        "The sample sheet has no column of these samples' names.",
        "It needs a column called SampleID that has them, and a column of participant IDs.",
        Place(manifest.file),
        f"the samples are {listing(sorted(set(samples.cells)), 3)}",
    )
