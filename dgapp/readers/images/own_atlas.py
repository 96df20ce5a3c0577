"""A user's atlas: an image of numbered regions, and a table of their names."""

import hashlib
import re
from pathlib import Path

import numpy as np

from dgapp.atlases.atlas import words
from dgapp.core.notice import InputError, Place, listing
from dgapp.core.provenance import CodePage
from dgapp.core.regions import Parcellation, Region, Volume
from dgapp.readers.files import Memo, read_bytes
from dgapp.readers.formats.delimited import TextRows
from dgapp.readers.images.volumes import check_space, image_stamp
from dgapp.readers.spelling import letters
from dgapp.readers.study_files import OwnAtlas
from dgapp.readers.text import decode

MAX_REGIONS = 5_000
MAX_LABEL = 1_000_000
_NUMBER = re.compile(r"\d{1,18}(\.0+)?")
_SIDE = re.compile(r"(?:^|_)(?:(l|lh|left)|r|rh|right)(?:_|$)")
_atlases: Memo[Parcellation] = Memo(4)


def read_own_atlas(own: OwnAtlas) -> Parcellation:
    labels = decode(own.labels, read_bytes(own.labels), own.encoding)[0] or ""
    return _atlases.get((image_stamp(own.image), labels), lambda: _read(own, labels))


def label_code_pages(own: OwnAtlas | None) -> list[CodePage]:
    """Return the code page of an own atlas's label table, if it has one that is not Unicode."""
    page = own and decode(own.labels, read_bytes(own.labels), own.encoding)[1]
    return [page] if page else []


def _read(own: OwnAtlas, labels: str) -> Parcellation:
    from dgapp.readers.images.nifti import read_volume

    volume = read_volume(own.image)
    check_space(own.image, volume)
    values = np.nan_to_num(volume.voxels).clip(-1, MAX_LABEL + 1)  # so that it fits an integer
    voxels = values.round().astype(np.float32)
    numbers = set(np.unique(voxels).astype(int).tolist()) - {0}
    whole = np.abs(values - voxels).max() < 0.01
    in_range = 0 < len(numbers) <= MAX_REGIONS and 0 < min(numbers) <= max(numbers) <= MAX_LABEL
    if not (whole and in_range):
        raise InputError(
            "not-an-atlas",
            f"The image is not an atlas. It must give each of up to {MAX_REGIONS:,} regions a "
            f"whole number from 1 to {MAX_LABEL:,}, and the rest zero.",
            "Choose the image of labels, resliced only by nearest neighbour.",
            Place(own.image),
        )
    names = _names(own.labels, labels, numbers)
    volume = Volume(voxels, volume.origin, volume.spacing)
    _refuse_mirrored(own.image, volume, names)
    content = voxels.tobytes() + repr((names, volume.origin, volume.spacing)).encode()
    key = f"own-{hashlib.sha256(content).hexdigest()[:12]}"
    regions = (Region(key, number, name, name.replace("_", " ")) for number, name in names.items())
    return Parcellation(key, f"Own ({len(names)} regions)", tuple(regions), volume)


def _names(file: Path, text: str, numbers: set[int]) -> dict[int, str]:
    """Return the labels' names, joined by the column that has the image's numbers."""
    text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    # Colour tables line their columns up with both tabs and spaces.
    aligned = re.search(r"\t\t| \t|\t ", text) and not re.search("[,;]", text)
    found = TextRows(file, (text.replace("\t", " ") if aligned else text).encode())
    rows = [[cell.strip() for cell in cells] for _, cells in found]
    header = [] if not rows or any(map(_NUMBER.fullmatch, rows[0])) else rows.pop(0)
    columns = list(zip(*rows, strict=False))
    titles = [*map(letters, header), *[""] * len(columns)]

    def first(candidates: list[int], pattern: str) -> list[int]:
        return [j for j in candidates if re.fullmatch(pattern, titles[j])][:1] or candidates

    numeric = {
        j: [int(float(cell)) for cell in cells]
        for j, cells in enumerate(columns)
        if all(map(_NUMBER.fullmatch, cells))
    }
    keys = [j for j, own in numeric.items() if numbers <= {*own} and len({*own}) == len(own)]
    # A name tells columns apart only if it says "voxel value", or if they have the same numbers.
    alike = len({frozenset(numeric[j]) for j in keys}) == 1
    titled = r"(voxel|image|pixel|label)(value|intensity)|intensity"
    titled += r"|index|id|label(id)?|roi(id)?|value|code" if alike else ""
    keys = [j for j in keys if re.fullmatch(titled, titles[j])] or keys
    if len({tuple(numeric[j]) for j in keys}) > 1:
        cause = "Several columns of the label table could be the image's numbers, and they differ."
        remedy = (
            "Delete all but the right one. A column of row numbers would give the regions the "
            "wrong names."
        )
        raise InputError("atlas-labels", cause, remedy, Place(file))
    texts = [j for j, own in enumerate(columns) if j not in numeric and len({*own}) == len(own)]
    texts = first(texts, "(region|roi|label|struct)?name|label|region|roi")
    if not texts or not keys:
        raise InputError(
            "atlas-labels",
            "The label table does not fit the atlas. It needs one column with every number that "
            "is in the image, and one with a different name for each.",
            "Save it as CSV with the columns index and name.",
            Place(file),
            f"the image has {listing(sorted(numbers))}",
        )
    names = max((columns[j] for j in texts), key=lambda cells: len("".join(cells)))
    name_of = dict(zip(numeric[keys[0]], names, strict=True))
    return {number: name_of[number] for number in sorted(numbers)}


def _refuse_mirrored(file: Path, volume: Volume, names: dict[int, str]) -> None:
    sided = {n: found for n, name in names.items() if (found := _SIDE.search(words(name)))}
    x = volume.positions(volume.voxels > 0)[:, 0]
    totals = np.bincount(volume.voxels[volume.voxels > 0].astype(int), x)
    wrong = sum((totals[n] > 0) == bool(found[1]) for n, found in sided.items())
    if 2 * wrong > len(sided):
        cause = "The regions that the atlas calls left lie on the right, and the reverse."
        remedy = "Check that the label table is this image's, and that the image is not flipped."
        raise InputError("mirrored-atlas", cause, remedy, Place(file))
