"""Scans that failed quality control, wholly or in part."""

from dataclasses import replace

from dgapp.atlases.matching import match_columns
from dgapp.core.notice import Notice, counted
from dgapp.readers.cells import Column, fold_label
from dgapp.readers.sheet import Sheet

PASSED, PARTIAL, UNRATED, FAILED = range(4)

_WORDS = {
    "pass": PASSED,
    "passed": PASSED,
    "partial": PARTIAL,
    "partial pass": PARTIAL,
    "fail": FAILED,
    "failed": FAILED,
    "hippocampus only": FAILED,
    "cannot be processed": FAILED,
}
_ADNI_PET = {"2": PASSED, "1": PARTIAL, "0": FAILED, "-2": FAILED}
# ADNI rates these parts of a FreeSurfer run. A failure takes out every region whose name has one
# of these words, which is the whole lobe.
_PARTS = {
    "tempqc": ("temporal", "fusiform", "entorhinal", "parahippocampal", "bankssts"),
    "frontqc": ("frontal", "precentral", "h-pars", "paracentral"),
    "parqc": ("parietal", "postcentral", "supramarginal", "precuneus", "paracentral"),
    "occqc": ("occipital", "lingual", "h-cuneus", "pericalcarine"),
    "insulaqc": ("insula",),
    "bgqc": ("Caudate", "Putamen", "Pallidum", "Accumbens"),
    "cwmqc": ("Cerebral-White", "hypointensities"),
    "ventqc": ("Vent",),
    "hippoqc": ("Hippocampus",),
    "lhipqc": ("Left-Hippocampus",),
    "rhipqc": ("Right-Hippocampus",),
}


def rating_column(sheet: Sheet) -> Column | None:
    return sheet.find("overallqc", "qc(flag|status|result|rating)?")


def ratings(sheet: Sheet) -> list[int]:
    column = rating_column(sheet)
    if column is None:
        return [UNRATED] * len(sheet)
    # Numbers mean something else in every study, so only ADNI's are known.
    book = _WORDS | _ADNI_PET if column.aside and sheet.find(r"tracer|\w+suvr") else _WORDS
    rating = {cell: book.get(fold_label(cell), UNRATED) for cell in set(column.cells)}
    return [rating[cell] for cell in column.cells]


def without_failed_parts(sheet: Sheet) -> Sheet:
    flags = {words: column for name, words in _PARTS.items() if (column := sheet.find(name))}
    failed = {
        words: {i for i, cell in enumerate(column.cells) if fold_label(cell) == "fail"}
        for words, column in flags.items()
    }
    if not any(failed.values()):
        return sheet
    matches, columns = match_columns(sheet.names), []
    for column in sheet.columns:
        region = matches[column.name].region
        name = region.name.replace("VentralDC", "") if region else ""
        rows = {i for words in failed if any(w in name for w in words) for i in failed[words]}
        cells = ["" if i in rows else cell for i, cell in enumerate(column.cells)]
        columns.append(replace(column, cells=cells))
    scans = counted(len(set().union(*failed.values())), "scan")
    cause = f"In {scans}, the lobes or structures that failed quality control counted as missing."
    return replace(sheet, columns=columns).noting(Notice("failed-regions", "info", cause))
