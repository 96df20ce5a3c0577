"""First choices for the wizard to offer. The user sees each, and can change it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, takewhile
from pathlib import Path

from dgapp.atlases.matching import match_columns, repeated_measures
from dgapp.atlases.measures import MEASURES, SUVR, THICKNESS, VOLUME
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError
from dgapp.readers.files import is_folder, is_image
from dgapp.readers.genotypes.genetics_file import is_genetics_file
from dgapp.readers.images.image_table import holds_images
from dgapp.readers.joining.people import MAX_GROUPS, stage_of
from dgapp.readers.sheets.identifiers import loose
from dgapp.readers.sheets.numbers import is_numeric
from dgapp.readers.sheets.sheet import Column
from dgapp.readers.spelling import letters
from dgapp.readers.study_files import BASELINE, DataFile
from dgapp.readers.tables.layout import lay_out_table, turned_if_needed
from dgapp.readers.tables.table import Table

_DIAGNOSIS = ("diagnosis", "dx", "dxgroup", "researchgroup", "group", "class", "status")
_HEMISPHERE = re.compile(r"(?:hemi-)?(?<![a-z])(?:lh|rh|left|right)(?![a-z])", re.IGNORECASE)
_FREESURFER_MEASURE = re.compile(r"thickness|area|volume|meancurv", re.IGNORECASE)
_IMAGING = re.compile(
    r"(?<![a-z])(s?mri|pet|vbm|fdg|suvr|dti|thickness|volumes?)(?![a-z])", re.IGNORECASE
)
_VERSION = re.compile(
    r"([ _.-]+(final|results?|clean(ed)?|export|copy|new|\(\d\)|20\d\d[-_]?\d\d[-_]?\d\d))+"
    r"([ _.-]+v\d+)?$",
    re.IGNORECASE,
)
_FIRST = 20  # of a table's columns, among which its IDs are looked for
_ADNI_PET = {"AMY|AV45|FBB": "Amyloid PET", "TAU|AV1451": "Tau PET", "FDG": "FDG PET"}


@dataclass(frozen=True)
class BlockGuess:
    name: str
    files: list[DataFile]
    imaging: bool
    measure: str | None = None


def diagnosis_column(columns: Iterable[Column], visit: str | None) -> str | None:
    """Return the column that most likely holds the diagnosis: by its name, or else by its values.

    ADNIMERGE's DX_bl has five groups, but is right only at baseline.
    """
    usable = [column for column in columns if not column.not_a_measure]
    plain = {letters(column.name): column.name for column in usable}
    wanted = ("dxbl", *_DIAGNOSIS) if visit in (None, BASELINE) else _DIAGNOSIS
    named = (plain[name] for name in wanted if name in plain)
    texts = (c for c in usable if isinstance(c.values, list) and len(c.distinct) <= MAX_GROUPS)
    staged = (c.name for c in texts if len({stage_of(cell) for cell in c.distinct} - {None}) > 1)
    alike = (name for key, name in plain.items() if re.search("diagnosis$|^dx|dx$", key))
    return next(chain(named, staged, alike), None)


def title_of(file: DataFile) -> str:
    return file.sheet or file.path.name


def fitted_to(file: DataFile, people: Collection[str], monitor: Monitor) -> DataFile:
    """Return the file with what makes it join these people: its turning, or its ID column."""
    if is_folder(file.path) or is_genetics_file(file.path) or file.id:
        return file
    try:
        layout = lay_out_table(file := turned_if_needed(file, people, monitor), monitor)
    except InputError:  # its page reports it
        return file
    known = set(map(loose, people))

    def shared(column: Column) -> int:
        return len(known.intersection(map(loose, set(column.cells))))

    if layout.id and shared(layout.sheet.column(layout.id)):
        return file
    best = max(filter(_could_be_ids, layout.sheet.columns[:_FIRST]), key=shared, default=None)
    fits = best and 2 * shared(best) > min(len(known), len(set(best.cells))) > 0
    return file.changed(id=best.name) if best and fits else file


def _could_be_ids(column: Column) -> bool:
    """Return whether it is text or numbers that never repeat, and more than a count of the rows."""
    cells = [cell for cell in column.cells if cell]
    if not is_numeric(column):
        return True
    counts_rows = any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))
    return len(set(cells)) == len(cells) and not counts_rows


def guess_blocks(
    files: Sequence[DataFile],
    names: Collection[str],
    measures: Collection[tuple[Path, str | None]],
    people: Sequence[Table],
    monitor: Monitor,
) -> list[BlockGuess]:
    """Return blocks for the files, imaging first. `names` and `measures` are already in use."""
    ids = [person for table in people for person in table.ids]

    def joined(file: DataFile) -> DataFile:
        samples = _sample_sheet(file, people, monitor)
        return file.changed(samples=samples) if samples else fitted_to(file, ids, monitor)

    whole = {f.path.parent if is_image(f.path) else f.path: f for f in files if not f.sheet}
    groups = [
        (name, [whole[path].changed(path=path) for path in paths])
        for name, paths in blocks_from(list(whole)).items()
    ]
    sheets: dict[str, list[DataFile]] = {}
    for file in (file for file in files if file.sheet):
        sheets.setdefault(_HEMISPHERE.sub("", title_of(file)).strip("_-. ") or "Block", []).append(
            file
        )
    taken, guesses = {name.casefold() for name in names}, []
    for name, group in (*groups, *sheets.items()):
        in_use = {m for path, m in measures if any(path == file.path for file in group)}
        for guess in _split(name, list(map(joined, group)), in_use, monitor):
            numbered = (f"{guess.name} {copy}" if copy > 1 else guess.name for copy in count(1))
            unique = next(each for each in numbered if each.casefold() not in taken)
            taken.add(unique.casefold())
            guesses.append(replace(guess, name=unique))
    return sorted(guesses, key=lambda guess: not guess.imaging)


def _sample_sheet(file: DataFile, people: Sequence[Table], monitor: Monitor) -> Path | None:
    """Return the participants' own table, if it names the samples by which this one goes."""
    try:
        layout = lay_out_table(file, monitor)
    except InputError:
        return None
    if not layout.id or not letters(layout.id).startswith("sample"):
        return None
    samples = set(map(loose, set(layout.sheet.column(layout.id).cells)))
    for table in people:
        for column in table.columns:
            named = letters(column.name).startswith("sample")
            if named and not samples.isdisjoint(map(loose, filter(None, column.cells))):
                return table.file
    return None


def _split(
    name: str, files: list[DataFile], in_use: Collection[str | None], monitor: Monitor
) -> Iterator[BlockGuess]:
    """Yield a block for each usual measure, where a table has several for a region."""
    if holds_images(files[0].path):
        yield BlockGuess(name, files, True)
        return
    try:
        layout = lay_out_table(files[0], monitor)
    except InputError:  # the block's page reports it
        yield BlockGuess(name, files, False)
        return
    sheet = layout.sheet
    columns = [*{*sheet.column(layout.names_from).cells}] if layout.names_from else sheet.names
    matches = match_columns(columns)
    imaging = 4 * sum(bool(match.region) for match in matches.values()) > len(matches)
    imaging = imaging or _IMAGING.search(name) is not None
    if files[0].path.name.startswith("UCBERKELEY"):
        name = next(
            (pet for key, pet in _ADNI_PET.items() if re.search(key, files[0].path.name)), name
        )
    found = repeated_measures(matches)
    seldom = {*MEASURES.values(), "subfield volume"} - {THICKNESS, VOLUME, "area"}
    usual = [SUVR] if SUVR in found else [each for each in found if each not in seldom]
    unused = [m for m in usual if m not in in_use] or [m for m in found if m not in in_use][:1]
    for measure in unused:
        title = name if measure == SUVR else measure[0].upper() + measure[1:]
        yield BlockGuess(title, files, imaging, measure)
    if not unused:
        yield BlockGuess(name, files, imaging)


def blocks_from(files: Sequence[Path]) -> dict[str, list[Path]]:
    """Return a named group for each file, except that left and right hemispheres share one."""
    by_stem: dict[tuple[Path, str], list[Path]] = {}
    for file in files:
        stem = file.name if is_folder(file) else Path(file.name.removesuffix(".gz")).stem
        sided = stem if is_folder(file) else _HEMISPHERE.sub("", stem)
        by_stem.setdefault((file if sided == stem else file.parent, sided), []).append(file)
    stems = [stem for _, stem in by_stem]
    alike = takewhile(lambda each: len(set(each)) == 1, zip(*stems, strict=False))
    shared = "".join(each[0] for each in alike) if len(set(stems)) > 1 else ""
    shared = re.sub(r"[^\W_]+$", "", shared)  # whole words only
    blocks: dict[str, list[Path]] = {}
    for stem, group in zip(stems, by_stem.values(), strict=True):
        stated = _FREESURFER_MEASURE.findall(stem) if re.search("aparc|aseg", stem) else []
        measure = stated or (["volume"] if re.search("aseg_?(table|stats)", stem) else [])
        name = measure[0] if measure else _without_version(stem.removeprefix(shared)) or "Block"
        if measure or name not in blocks:  # cortical and subcortical volumes are one measure
            blocks.setdefault(name, []).extend(group)
        else:
            blocks[f"{name} {len(blocks) + 1}"] = group
    return blocks


def _without_version(stem: str) -> str:
    """Return "CSF proteins" for CSF_proteins_final_v2, since the name will stand in the report."""
    return _VERSION.sub("", stem).strip("_-. ").replace("_", " ")
