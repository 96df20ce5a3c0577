"""FreeSurfer's .stats files, under the names that aparcstats2table and asegstats2table give."""

import re
from dataclasses import replace
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, Place, counted, listing
from dgapp.readers.files import Memo, damaged, is_folder, read_bytes, stamp
from dgapp.readers.formats import petsurfer
from dgapp.readers.sheets.identifiers import natural_order
from dgapp.readers.sheets.sheet import Column, Sheet, SheetNeeded, no_such_sheet, typed
from dgapp.readers.text import decode

# The choices of parcellation, and the files that each is read from.
PARCELLATIONS = {
    "aparc": ("lh.aparc", "rh.aparc", "aseg"),
    "aparc.DKTatlas": ("lh.aparc.DKTatlas", "rh.aparc.DKTatlas", "aseg"),
    "aparc.a2009s": ("lh.aparc.a2009s", "rh.aparc.a2009s", "aseg"),
    "aseg+DKT": ("aseg+DKT",),  # all that FastSurfer writes without surfaces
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
    clinica = "*/ses-*/t1/freesurfer_cross_sectional/*/stats/*.stats"
    patterns: tuple[str, ...] = (
        "*.stats",
        "*/*.stats",
        "*/stats/*.stats",
        clinica,
        f"subjects/{clinica}",
    )
    patterns += tuple("*/" * depth + petsurfer.NAME for depth in (1, 2, 3))
    found = (file for pattern in patterns for file in path.glob(pattern) if file.name[0] != ".")
    return sorted(file for file in found if not re.match(r"fsaverage|\.", _subject(path, file)))


def _subject(root: Path, file: Path) -> str:
    if file.name == petsurfer.NAME:
        return file.relative_to(root).parts[0]
    # The name inside the file is often that of a temporary folder.
    folder = file.absolute().parent
    return (folder.parent if folder.name == "stats" else folder).name


def _part(root: Path, file: Path) -> str:
    """Return which part of the brain a file has, by FreeSurfer's name for FastSurfer's too.

    PETSurfer's files go by their folder, since a person may have one for each tracer.
    """
    if file.name == petsurfer.NAME:
        return "/".join(file.relative_to(root).parts[1:-1]) or petsurfer.NAME
    return file.stem.removesuffix(".mapped").removesuffix(".VINN")


def read_subjects(path: Path, files: list[Path], title: str | None, monitor: Monitor) -> Sheet:
    stems = {_part(path, file) for file in files}
    titles = [name for name, parts in PARCELLATIONS.items() if stems & {*parts[:2]}]
    scans = sorted({_part(path, file) for file in files if file.name == petsurfer.NAME})
    if title is None and not titles and len(scans) > 1:
        raise SheetNeeded(path, scans, cause="The folder has several runs of PETSurfer.")
    titles += scans
    if is_folder(path):
        title = title or (titles[0] if titles else "aparc")
        if title not in titles:
            raise no_such_sheet(title, titles, path)
        files = [file for file in files if _part(path, file) in PARCELLATIONS.get(title, [title])]
    sheet = _sheets.get((path, *map(stamp, files)), lambda: _combine(path, files, monitor))
    return replace(sheet, title=title or "", titles=tuple(titles))


def _combine(path: Path, files: list[Path], monitor: Monitor) -> Sheet:
    subjects: dict[str, dict[str, float]] = {}
    failures: list[InputError] = []
    monitor.plan(len(files))
    for file in files:
        try:
            values = (petsurfer.read_uptake if file.name == petsurfer.NAME else read_stats)(file)
            subjects.setdefault(_subject(path, file), {}).update(values)
        except InputError as error:
            failures.append(error)
        monitor.advance()
    if not subjects:
        raise failures[0]
    subjects, notices = _without_templates(subjects)
    ids = sorted(subjects, key=natural_order)
    rows = [0] * len(ids)
    names = dict.fromkeys(name for values in subjects.values() for name in values)
    columns = [Column(n, typed([subjects[i].get(n, "") for i in ids]), path, rows) for n in names]
    sheet = Sheet(path, [Column("subject", ids, path, rows), *columns], notices)
    if files[0].name == petsurfer.NAME:
        cause = "Took PETSurfer's corrected uptake, without its regions of CSF and of the head."
        sheet = sheet.noting("petsurfer", "info", cause)
    if not failures:
        return sheet
    bad = counted(len(failures), "FreeSurfer file")
    cause = f"{bad} could not be read, so the values were treated as missing."
    return sheet.noting("bad-stats", "warning", cause, listing(failures, 20))


def _without_templates(
    subjects: dict[str, dict[str, float]],
) -> tuple[dict[str, dict[str, float]], tuple[Notice, ...]]:
    """Return each scan once, from the longitudinal stream if it went through that.

    That stream's folders are SCAN.long.TEMPLATE, and a template mixes all of a person's visits.
    """
    parts = [name.split(".long.", 1) for name in subjects if ".long." in name]
    if not parts:
        return subjects, ()
    superseded = {name for pair in parts for name in (*pair, ".long.".join(pair))}
    plain = {name: values for name, values in subjects.items() if name not in superseded}
    cause = (
        f"FreeSurfer's longitudinal stream was used for {counted(len(parts), 'scan')}, and its "
        "templates were excluded."
    ) + (
        f" Another {len(plain):,} had only cross-sectional processing, which is not directly "
        "comparable."
        if plain
        else ""
    )
    notice = Notice("longitudinal-stream", "warning" if plain else "info", cause)
    return plain | {pair[0]: subjects[".long.".join(pair)] for pair in parts}, (notice,)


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
