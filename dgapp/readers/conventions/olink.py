"""Olink's NPX exports. The wide layout is turned into the long one, and both are read alike."""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path

import numpy as np

from dgapp.core.arrays import Mask
from dgapp.core.notice import counted, listing
from dgapp.readers.conventions.convention import Convention
from dgapp.readers.files import damaged
from dgapp.readers.sheets.numbers import numbers_in
from dgapp.readers.sheets.sheet import Row, Rows, Sheet
from dgapp.readers.spelling import letters

_REQUIRED = ("sampleid", "assay", "npx")
_FOOTER = re.compile(r"(max|plate)?lod|missing(data)?freq\w*|normali[sz]ation|assaywarning|[lu]loq")
# Not plain "control" or "NC", which is what many studies call their healthy people.
_CONTROL_SAMPLE = re.compile(
    r"controlsample|(sample|plate|neg|negative|interplate)(control|ctrl)|^ipc\d*$|^calibrator"
)
_CONTROL_ASSAY = re.compile(r"(inc|det|ext|amp)[a-z]*(ctrl|control)")


class Olink(Convention):
    has_quality_flags = True

    def rearranged(self, file: Path, head: list[Row], rows: Rows) -> Rows | None:
        wide = {"assay", "olinkid"} <= {letters(cells[0]) for _, cells in head}
        return _as_long(file, rows) if wide else None

    def recognises(self, sheet: Sheet) -> bool:
        return all(map(sheet.find, _REQUIRED))

    def without_records(self, sheet: Sheet) -> Sheet:
        """Keep only real samples and real assays, each assay under a name of its own."""
        samples, assays, values = filter(None, map(sheet.find, _REQUIRED))
        names = {name for name in set(samples.cells) if _CONTROL_SAMPLE.search(letters(name))}
        if kinds := sheet.find("sampletype"):
            controls = kinds.each(lambda kind: bool(re.search("control|ctrl|calib", letters(kind))))
            names |= set(compress(samples.cells, controls))
        internal = {name for name in set(assays.cells) if _CONTROL_ASSAY.match(letters(name))}
        if codes := sheet.find("olinkid"):  # one protein can be on several panels
            pairs = list(zip(assays.cells, codes.cells, strict=True))
            uses = Counter(name for name, _ in set(pairs))
            cells = [name if uses[name] == 1 else f"{name} {code}" for name, code in pairs]
            sheet = sheet.with_columns(replace(assays, values=cells))
        sheet = sheet.with_columns(values.blanked(values.array == "No Data"))
        if not names and not internal:
            return sheet
        sheet = sheet.where(~samples.each(names.__contains__) & ~assays.each(internal.__contains__))
        cause = "Left out Olink's control samples and control assays."
        details = listing(chain(sorted(names), sorted(internal)))
        return sheet.noting("olink-controls", "info", cause, details)

    def warned(self, sheet: Sheet) -> Mask:
        flags = map(sheet.find, ("qcwarning", "sampleqc", "assaywarning", "assayqc"))
        rows = np.zeros(len(sheet), dtype=bool)
        for column in filter(None, flags):
            rows |= column.each(lambda cell: bool(re.search("warn|fail|exclu", cell.lower())))
        return rows

    def checked(self, sheet: Sheet, values_from: str, qc: bool) -> Sheet:
        """Return the sheet without flagged values, and count those below the detection limit."""
        values, flagged = sheet.column(values_from), self.warned(sheet)
        if count := int(flagged.sum()):
            fate = "counted as missing" if qc else "kept, as asked"
            cause = f"{counted(count, 'Olink value')} with a quality-control warning: {fate}."
            sheet = sheet.noting("olink-qc", "info" if qc else "warning", cause)
            values = values.blanked(flagged) if qc else values
        limits = sheet.find("lod", "maxlod", "platelod") if letters(values.name) == "npx" else None
        if limits and (below := int(np.sum(numbers_in(values) < numbers_in(limits)))):
            cause = f"Kept {counted(below, 'Olink value')} below the limit of detection."
            sheet = sheet.noting("below-lod", "info", cause)
        return sheet.with_columns(values)


def _as_long(file: Path, rows: Rows) -> Rows:
    about: dict[str, list[str]] = {}
    samples = []
    for number, cells in rows:
        first = letters(cells[0])
        if "olinkid" not in about or _FOOTER.fullmatch(first):
            about[first] = cells
        elif first and first not in ("uniprotid", "unit", "sampleid"):
            samples.append((number, cells))
    assays = about["assay"]

    def header(*names: str) -> list[str]:
        return [*next((about[n] for n in names if n in about), ()), *[""] * len(assays)]

    panels, codes, limits = header("panel"), header("olinkid"), header("lod", "maxlod")
    flags = {panels[j]: j for j, name in enumerate(assays) if letters(name) == "qcwarning"}
    measured = [j for j in range(1, len(assays)) if codes[j]]
    plates = {panels[j]: j for j, name in enumerate(assays) if letters(name) == "plateid"}
    plate_heading = [assays[j] for j in plates.values()][:1]
    yield 0, ["SampleID", "Assay", "OlinkID", "LOD", "QC_Warning", "NPX", *plate_heading]
    for number, cells in samples:
        if any(assays[len(cells) :]):
            raise damaged(file, "a sample has fewer values than there are assays", number)
        for j in measured:
            flag = cells[flags[panels[j]]] if panels[j] in flags else ""
            row = [cells[0], assays[j], codes[j], limits[j], flag, cells[j]]
            if plates:
                row.append(cells[plates[panels[j]]] if panels[j] in plates else "")
            yield number, row
