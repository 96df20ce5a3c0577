"""First choices for the wizard to offer. The user sees each, and can change it."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from dgapp.atlases.matching import match_feature
from dgapp.core.cohort import Side
from dgapp.core.notice import InputError
from dgapp.readers.cells import Column, fold
from dgapp.readers.delimited import read_sheet
from dgapp.readers.target import holds_apoe_genotypes, is_named_apoe

_DIAGNOSIS = ("dx_bl", "diagnosis", "dx", "dxgroup", "group", "class", "status")
_HEMISPHERE = re.compile(r"(?:hemi-)?(?<![a-z])(?:lh|rh|left|right)(?![a-z])", re.IGNORECASE)
_FREESURFER_MEASURE = re.compile(r"thickness|area|volume|meancurv", re.IGNORECASE)


def diagnosis_column(names: Iterable[str]) -> str | None:
    folded = {fold(name): name for name in names}
    return next((folded[name] for name in _DIAGNOSIS if name in folded), None)


def target_column(columns: Sequence[Column]) -> str | None:
    genotypes = (column for column in columns if holds_apoe_genotypes(column))
    counts = (c for c in columns if is_named_apoe(c.name) and set(c.cells) <= {"", "0", "1", "2"})
    found = next(genotypes, None) or next(counts, None)
    return found.name if found else None


def blocks_from(files: Sequence[Path], taken: Iterable[str]) -> dict[str, list[Path]]:
    """A named block for each file, except that left and right hemispheres share one."""
    by_stem: dict[str, list[Path]] = {}
    for file in files:
        by_stem.setdefault(_HEMISPHERE.sub("", file.stem), []).append(file)
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*by_stem, strict=False))
    shared = "".join(letters[0] for letters in alike) if len(by_stem) > 1 else ""
    shared = re.sub(r"[^\W_]+$", "", shared)  # whole words only
    used, blocks = {name.casefold() for name in taken}, {}
    for stem, group in by_stem.items():
        measure = _FREESURFER_MEASURE.search(stem) if re.search("aparc|aseg", stem) else None
        name = base = measure[0] if measure else stem.removeprefix(shared).strip("_-. ") or "Block"
        copy = 1
        while name.casefold() in used:
            copy += 1
            name = f"{base} {copy}"
        used.add(name.casefold())
        blocks[name] = group
    return blocks


def is_imaging(files: Sequence[Path]) -> bool:
    try:
        names = read_sheet(files[0]).names
    except InputError:  # the block's page reports it
        return False
    return 2 * sum(match_feature(name).region is not None for name in names) > len(names)


def side_of(files: Sequence[Path], taken: Collection[Path]) -> Side:
    """The first block is X, and so is further imaging. The rest are Y."""
    return "X" if not taken or (is_imaging(files) and set(files).isdisjoint(taken)) else "Y"
