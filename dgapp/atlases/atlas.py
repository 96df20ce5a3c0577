"""The atlases that ship with dgapp, and those that users bring."""

import csv
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial

import nibabel as nib
import numpy as np

from dgapp.atlases import labels
from dgapp.core.arrays import Floats, Ints
from dgapp.core.regions import Parcellation, Region, Volume
from dgapp.core.resources import RESOURCES

FOLDER = RESOURCES / "atlases"
TEMPLATES = {
    "Colin27": "colin27_t1_brain.nii.gz",
    "MNI152 2009c": "mni152_2009c_asym_t1_brain.nii.gz",
}


@cache
def _load(file: str) -> Volume:
    image = nib.as_closest_canonical(nib.load(FOLDER / file))  # type: ignore[no-untyped-call]
    return Volume(image.get_fdata(dtype=np.float32), image.affine[:3, 3], np.diag(image.affine)[:3])


@cache
def label_table(file: str) -> list[dict[str, str]]:
    with (FOLDER / file).open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


@dataclass(frozen=True, eq=False)
class Atlas:
    key: str
    title: str
    regions: tuple[Region, ...]
    _volume: Callable[[], Volume]
    template_title: str = "MNI152 2009c"

    @cached_property
    def volume(self) -> Volume:
        """Each voxel's `Region.index`, or zero."""
        return self._volume()

    @property
    def template(self) -> Volume:
        """The T1 image that the atlas fits."""
        return _load(TEMPLATES[self.template_title])

    def region_at(self, position: Floats) -> Region | None:
        index = self.volume.voxels[self.volume.index(position)]
        return next((region for region in self.regions if region.index == index), None)

    def centre(self, region: Region) -> Floats:
        """The region's voxel nearest to its centroid, which for a curved region lies outside it."""
        positions = self.positions(region)
        return positions[np.argmin(((positions - positions.mean(axis=0)) ** 2).sum(axis=1))]

    def positions(self, region: Region) -> Floats:
        """Its voxels, in mm."""
        labels, voxels = self.labelled
        return self.volume.origin + self.volume.spacing * voxels[labels == region.index]

    @cached_property
    def labelled(self) -> tuple[Ints, Ints]:
        """The label and the indices of each voxel that has one."""
        inside = self.volume.voxels > 0
        return self.volume.voxels[inside].astype(np.intp), np.argwhere(inside)


def _regions(key: str, table: str, label: Callable[[str], str]) -> tuple[Region, ...]:
    return tuple(
        Region(key, int(row["index"]), row["name"], label(row["name"]))
        for row in label_table(table)
    )


AAL = Atlas(
    "aal",
    "AAL",
    _regions("aal", "aal116_labels.csv", labels.aal),
    partial(_load, "aal116_2mm.nii.gz"),
    "Colin27",
)
DESIKAN = Atlas(
    "desikan",
    "Desikan + aseg",
    _regions("desikan", "dk_aseg_labels.csv", labels.freesurfer),
    partial(_load, "dk_aseg_1mm.nii.gz"),
)


@lru_cache(maxsize=8)
def own_atlas(own: Parcellation) -> Atlas:
    return Atlas(own.key, own.title, own.regions, lambda: own.volume)


def atlases_with(own: Iterable[Parcellation]) -> dict[str, Atlas]:
    """By the key that a `Region` carries."""
    return {atlas.key: atlas for atlas in (AAL, DESIKAN, *map(own_atlas, own))}
