"""First choices for the wizard to offer. The user sees each, and can change it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile
from pathlib import Path

from dgapp.atlases.matching import match_columns, repeated_measures
from dgapp.atlases.measures import MEASURES, SUVR, THICKNESS, VOLUME
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError
from dgapp.readers.files import is_folder, is_image
from dgapp.readers.images.image_table import holds_images
from dgapp.readers.sheets.identifiers import loose
from dgapp.readers.spelling import letters
from dgapp.readers.study_files import BASELINE, DataFile
from dgapp.readers.tables.layout import lay_out_table
from dgapp.readers.tables.table import Table

_DIAGNOSIS = ("diagnosis", "dx", "dxgroup", "researchgroup", "group", "class", "status")
_HEMISPHERE = re.compile(r"(?:hemi-)?(?<![a-z])(?:lh|rh|left|right)(?![a-z])", re.IGNORECASE)
_FREESURFER_MEASURE = re.compile(r"thickness|area|volume|meancurv", re.IGNORECASE)
_ADNI_PET = {"AMY|AV45|FBB": "Amyloid PET", "TAU|AV1451": "Tau PET", "FDG": "FDG PET"}


@dataclass(frozen=True)
class BlockGuess:
    name: str
    paths: list[Path]
    imaging: bool
    measure: str | None = None
    samples: Path | None = None


def diagnosis_column(names: Iterable[str], visit: str | None) -> str | None:
    """Return the column that most likely holds the diagnosis.

    ADNIMERGE's DX_bl has five groups, but is right only at baseline.
    """
    plain = {letters(name): name for name in names}
    wanted = ("dxbl", *_DIAGNOSIS) if visit in (None, BASELINE) else _DIAGNOSIS
    return next((plain[name] for name in wanted if name in plain), None)


def guess_blocks(
    paths: Sequence[Path],
    names: Collection[str],
    measures: Collection[tuple[Path, str | None]],
    people: Sequence[Table],
    monitor: Monitor,
) -> list[BlockGuess]:
    """Return blocks for the files, imaging first. `names` and `measures` are already in use."""
    folders = [path.parent if is_image(path) else path for path in paths]
    taken, guesses = {name.casefold() for name in names}, []
    for name, group in blocks_from(list(dict.fromkeys(folders))).items():
        in_use = {measure for path, measure in measures if path in group}
        for guess in _split(name, group, in_use, monitor):
            numbered = (f"{guess.name} {copy}" if copy > 1 else guess.name for copy in count(1))
            unique = next(each for each in numbered if each.casefold() not in taken)
            taken.add(unique.casefold())
            samples = _sample_sheet(group[0], people, monitor)
            guesses.append(replace(guess, name=unique, samples=samples))
    return sorted(guesses, key=lambda guess: not guess.imaging)


def _sample_sheet(path: Path, people: Sequence[Table], monitor: Monitor) -> Path | None:
    """Return the participants' own table, if it names the samples by which this one goes."""
    try:
        layout = lay_out_table(DataFile(path=path), monitor)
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
    name: str, paths: list[Path], in_use: Collection[str | None], monitor: Monitor
) -> Iterator[BlockGuess]:
    """Yield a block for each usual measure, where a table has several for a region."""
    if holds_images(paths[0]):
        yield BlockGuess(name, paths, True)
        return
    try:
        layout = lay_out_table(DataFile(path=paths[0]), monitor)
    except InputError:  # the block's page reports it
        yield BlockGuess(name, paths, False)
        return
    sheet = layout.sheet
    columns = [*{*sheet.column(layout.names_from).cells}] if layout.names_from else sheet.names
    matches = match_columns(columns)
    imaging = 4 * sum(bool(match.region) for match in matches.values()) > len(matches)
    if paths[0].name.startswith("UCBERKELEY"):
        name = next((pet for key, pet in _ADNI_PET.items() if re.search(key, paths[0].name)), name)
    found = repeated_measures(matches)
    seldom = {*MEASURES.values(), "subfield volume"} - {THICKNESS, VOLUME, "area"}
    usual = [SUVR] if SUVR in found else [each for each in found if each not in seldom]
    unused = [m for m in usual if m not in in_use] or [m for m in found if m not in in_use][:1]
    for measure in unused:
        title = name if measure == SUVR else measure[0].upper() + measure[1:]
        yield BlockGuess(title, paths, imaging, measure)
    if not unused:
        yield BlockGuess(name, paths, imaging)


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
        measure = _FREESURFER_MEASURE.search(stem) if re.search("aparc|aseg", stem) else None
        name = measure[0] if measure else stem.removeprefix(shared).strip("_-. ") or "Block"
        if measure or name not in blocks:  # cortical and subcortical volumes are one measure
            blocks.setdefault(name, []).extend(group)
        else:
            blocks[f"{name} {len(blocks) + 1}"] = group
    return blocks
