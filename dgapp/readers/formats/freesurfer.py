"""FreeSurfer's .stats files, under the names that aparcstats2table and asegstats2table give."""

import re
from dataclasses import replace
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place, counted, listing
from dgapp.readers.files import Memo, damaged, is_folder, read_bytes, stamp
from dgapp.readers.sheets.identifiers import natural_order
from dgapp.readers.sheets.sheet import Column, Sheet, no_such_sheet, typed
from dgapp.readers.text import decode

# The choices of parcellation, and the files that each is read from.
PARCELLATIONS = {
    "aparc": ("lh.aparc", "rh.aparc", "aseg"),
    "aparc.DKTatlas": ("lh.aparc.DKTatlas", "rh.aparc.DKTatlas", "aseg"),
    "aparc.a2009s": ("lh.aparc.a2009s", "rh.aparc.a2009s", "aseg"),
    "wmparc": ("wmparc",),
    "aseg": ("aseg",),
}
_CORTICAL = {
    "ThickAvg": "thickness",
    "GrayVol": "volume",
    "SurfArea": "area",
    "ThickStd": "thicknessstd",
    "MeanCurv": "meancurv",
}
_TOTALS = {
    "eTIV": "eTIV",
    "ICV": "eTIV",  # before FreeSurfer 5.2
    "BrainSegVolNotVent": "BrainSegVolNotVent",
    "TotalGrayVol": "TotalGrayVol",
    "MeanThickness": "{side}_MeanThickness_thickness",
    "WhiteSurfArea": "{side}_WhiteSurfArea_area",
}
_sheets: Memo[Sheet] = Memo(8)


def stats_files(path: Path) -> list[Path]:
    """Return the .stats files of one subject's folder, or of every subject in a folder."""
    if not is_folder(path):
        return [path] if path.suffix.lower() == ".stats" else []
    patterns = ("*.stats", "*/*.stats", "*/stats/*.stats")
    found = (file for pattern in patterns for file in path.glob(pattern) if file.name[0] != ".")
    return sorted(file for file in found if not re.match(r"fsaverage|\.", _subject(file)))


def _subject(file: Path) -> str:
    # The name inside the file is often that of a temporary folder.
    folder = file.absolute().parent
    return (folder.parent if folder.name == "stats" else folder).name


def read_subjects(path: Path, files: list[Path], title: str | None, monitor: Monitor) -> Sheet:
    stems = {file.stem for file in files}
    titles = [name for name, parts in PARCELLATIONS.items() if stems & {*parts[:2]}]
    if is_folder(path):
        title = title or (titles[0] if titles else "aparc")
        if title not in titles:
            raise no_such_sheet(title, titles, path)
        files = [file for file in files if file.stem in PARCELLATIONS[title]]
    sheet = _sheets.get((path, *map(stamp, files)), lambda: _combine(path, files, monitor))
    return replace(sheet, title=title or "", titles=tuple(titles))


def _combine(path: Path, files: list[Path], monitor: Monitor) -> Sheet:
    subjects: dict[str, dict[str, float]] = {}
    failures: list[InputError] = []
    monitor.plan(len(files))
    for file in files:
        try:
            values = read_stats(file)
            subjects[_subject(file)] = subjects.get(_subject(file), {}) | values
        except InputError as error:
            failures.append(error)
        monitor.advance()
    if not subjects:
        raise failures[0]
    ids = sorted(subjects, key=natural_order)
    rows = [0] * len(ids)
    names = dict.fromkeys(name for values in subjects.values() for name in values)
    columns = [Column(n, typed([subjects[i].get(n, "") for i in ids]), path, rows) for n in names]
    sheet = Sheet(path, [Column("subject", ids, path, rows), *columns])
    if not failures:
        return sheet
    bad = counted(len(failures), "FreeSurfer file")
    cause = f"{bad} could not be read, and counted as missing."
    return sheet.noting("bad-stats", "warning", cause, listing(failures, 20))


def read_stats(file: Path) -> dict[str, float]:
    text = decode(file, read_bytes(file))[0] or ""
    headers = re.search(r"^# ColHeaders(.*)", text, re.MULTILINE)
    names = headers[1].split() if headers else []
    if "StructName" not in names:
        cause = "The file is empty or cut short, or is not FreeSurfer's: it has no ColHeaders line."
        raise InputError("not-stats", cause, "Run FreeSurfer's statistics again.", Place(file))
    lines = [line.split() for line in text.splitlines() if line.strip() and line[0] != "#"]
    stated = re.search(r"^# NRows (\d{1,9})", text, re.MULTILINE)
    cut = text[-1] != "\n" and names[-1] in (*_CORTICAL, "StructName", "Volume_mm3")
    if not lines or cut or (stated and int(stated[1]) != len(lines)):
        raise damaged(file, "its table of regions is incomplete")

    hemisphere = re.search(r"^# hemi ([lr]h)", text, re.MULTILINE)
    side = hemisphere[1] if hemisphere else file.name[:2]
    values = {}
    try:
        rows = [dict(zip(names, line, strict=True)) for line in lines]
        for row in rows if "Volume_mm3" in names else ():  # FreeSurfer 7 dropped "Proper"
            values[row["StructName"].removesuffix("-Proper")] = float(row["Volume_mm3"])
        for name, measure in _CORTICAL.items():
            for row in rows if name in names else ():
                values[f"{side}_{row['StructName']}_{measure}"] = float(row[name])
        for name, value in re.findall(r"^# Measure [^,]*, (\w+),.*, (\S+), ", text, re.MULTILINE):
            if name in _TOTALS:
                values[_TOTALS[name].format(side=side)] = float(value)
    except ValueError:
        raise damaged(file, "a row does not fit its column names") from None
    return values
