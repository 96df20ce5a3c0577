"""Olink's NPX exports. The wide layout is turned into the long one, and both are read alike."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from dgapp.core.notice import Notice, counted, listing
from dgapp.readers.cells import letters
from dgapp.readers.files import damaged
from dgapp.readers.numbers import parse
from dgapp.readers.sheet import Sheet

_REQUIRED = ("sampleid", "assay", "npx")
_FOOTER = re.compile(r"(max|plate)?lod|missing(data)?freq\w*|normali[sz]ation|assaywarning|[lu]loq")
# Not plain "control" or "NC", which is what many studies call their healthy people.
_CONTROL_SAMPLE = re.compile(
    r"controlsample|(sample|plate|neg|negative|interplate)(control|ctrl)|^ipc\d*$|^calibrator"
)
_CONTROL_ASSAY = re.compile(r"(inc|det|ext|amp)[a-z]*(ctrl|control)")


def is_wide(rows: Sequence[list[str]]) -> bool:
    return {"assay", "olinkid"} <= {letters(cells[0]) for cells in rows}


def as_long(file: Path, rows: Iterable[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    about: dict[str, list[str]] = {}
    samples = []
    for number, cells in rows:
        first = letters(cells[0])
        if "olinkid" not in about or _FOOTER.fullmatch(first):
            about[first] = cells
        elif first and first not in ("uniprotid", "unit", "sampleid"):
            samples.append((number, cells))
    assays = about["assay"]
    for number, cells in samples:
        if len(cells) < len(assays) and any(assays[len(cells) :]):
            raise damaged(file, "a sample has fewer values than there are assays", number)

    def header(*names: str) -> list[str]:
        return [*next((about[n] for n in names if n in about), ()), *[""] * len(assays)]

    panels, codes, limits = header("panel"), header("olinkid"), header("lod", "maxlod")
    flags = {panels[j]: j for j, name in enumerate(assays) if letters(name) == "qcwarning"}
    measured = [j for j in range(1, len(assays)) if codes[j]]
    yield 0, ["SampleID", "Assay", "OlinkID", "LOD", "QC_Warning", "NPX"]
    for number, cells in samples:
        for j in measured:
            flag = cells[flags[panels[j]]] if panels[j] in flags else ""
            yield number, [cells[0], assays[j], codes[j], limits[j], flag, cells[j]]


def is_olink(sheet: Sheet) -> bool:
    return all(map(sheet.find, _REQUIRED))


def without_controls(sheet: Sheet) -> Sheet:
    """Only real samples and real assays, each assay under a name of its own."""
    samples, assays, values = filter(None, map(sheet.find, _REQUIRED))
    names = {name for name in set(samples.cells) if _CONTROL_SAMPLE.search(letters(name))}
    if kinds := sheet.find("sampletype"):
        controls = {k for k in set(kinds.cells) if re.search("control|ctrl|calib", letters(k))}
        names |= {s for s, k in zip(samples.cells, kinds.cells, strict=True) if k in controls}
    internal = {name for name in set(assays.cells) if _CONTROL_ASSAY.match(letters(name))}

    if codes := sheet.find("olinkid"):  # one protein can be on several panels
        pairs = list(zip(assays.cells, codes.cells, strict=True))
        uses = Counter(name for name, _ in set(pairs))
        cells = [name if uses[name] == 1 else f"{name} {code}" for name, code in pairs]
        sheet = sheet.with_columns(replace(assays, cells=cells))
    sheet = sheet.with_columns(values.mapped(lambda cell: "" if cell == "No Data" else cell)).where(
        sample not in names and assay not in internal
        for sample, assay in zip(samples.cells, assays.cells, strict=True)
    )
    if not names and not internal:
        return sheet
    cause = "Left out Olink's control samples and control assays."
    details = listing(chain(sorted(names), sorted(internal)))
    return sheet.noting(Notice("olink-controls", "info", cause, details=details))


def warned(sheet: Sheet) -> list[bool]:
    """Rows whose sample or assay has a quality-control warning."""
    flags = [sheet.find(name) for name in ("qcwarning", "sampleqc", "assaywarning", "assayqc")]
    rows = [False] * len(sheet)
    for column in filter(None, flags):
        bad = {cell for cell in set(column.cells) if re.search("warn|fail|exclu", cell.lower())}
        rows = [row or cell in bad for row, cell in zip(rows, column.cells, strict=True)]
    return rows


def checked(sheet: Sheet, values_from: str, qc: bool) -> Sheet:
    """Values with a warning become missing. Those below the detection limit are only counted."""
    values = sheet.column(values_from)
    flagged = warned(sheet)
    if count := sum(flagged):
        fate = "counted as missing" if qc else "kept, as asked"
        cause = f"{counted(count, 'Olink value')} with a quality-control warning: {fate}."
        sheet = sheet.noting(Notice("olink-qc", "info" if qc else "warning", cause))
        cells = ["" if bad and qc else c for bad, c in zip(flagged, values.cells, strict=True)]
        values = replace(values, cells=cells)
    if (limits := sheet.find("lod", "maxlod", "platelod")) and letters(values.name) == "npx":
        mark = "," if "," in values.dialect.decimal_marks else "."
        number = {cell: parse(cell, mark) for cell in {*limits.cells, *values.cells}}
        pairs = (
            (number[v], number[lod]) for v, lod in zip(values.cells, limits.cells, strict=True)
        )
        if below := sum(v is not None and lod is not None and v < lod for v, lod in pairs):
            cause = f"Kept {counted(below, 'Olink value')} below the limit of detection."
            sheet = sheet.noting(Notice("below-lod", "info", cause))
    return sheet.with_columns(values)
