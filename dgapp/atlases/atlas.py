"""The atlases that ship with dgapp."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import nibabel as nib
import numpy as np
from numpy.typing import NDArray

from dgapp.atlases import labels
from dgapp.core.arrays import Floats
from dgapp.core.cohort import Region
from dgapp.core.resources import RESOURCES

FOLDER = RESOURCES / "atlases"


@dataclass(frozen=True, eq=False)
class Volume:
    """Voxels whose three axes run to the right, the front and the top, along MNI's axes."""

    voxels: NDArray[np.float32]
    origin: Floats  # the centre of voxel (0, 0, 0), in mm
    spacing: Floats

    def index(self, position: Floats) -> tuple[int, ...]:
        """The voxel nearest to a position in mm, kept inside the volume."""
        nearest = np.floor((position - self.origin) / self.spacing + 0.5)
        return tuple(np.clip(nearest, 0, np.array(self.voxels.shape) - 1).astype(int).tolist())

    def positions(self, where: NDArray[np.bool_]) -> Floats:
        return self.origin + self.spacing * np.argwhere(where)


def _load(file: str) -> Volume:
    image = nib.as_closest_canonical(nib.load(FOLDER / file))  # type: ignore[no-untyped-call]
    return Volume(image.get_fdata(dtype=np.float32), image.affine[:3, 3], np.diag(image.affine)[:3])


@dataclass(frozen=True)
class Atlas:
    key: str
    title: str
    template_title: str
    _table: str
    _volume: str
    _template: str
    _label: Callable[[str], str]

    @cached_property
    def rows(self) -> list[dict[str, str]]:
        with (FOLDER / self._table).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        return tuple(
            Region(self.key, int(row["index"]), row["name"], self._label(row["name"]))
            for row in self.rows
        )

    @cached_property
    def volume(self) -> Volume:
        """Each voxel's `Region.index`, or zero."""
        return _load(self._volume)

    @cached_property
    def template(self) -> Volume:
        """The T1 image that the atlas fits."""
        return _load(self._template)

    def region_at(self, position: Floats) -> Region | None:
        index = self.volume.voxels[self.volume.index(position)]
        return next((region for region in self.regions if region.index == index), None)

    def centre(self, region: Region) -> Floats:
        """The region's voxel nearest to its centroid, which for a curved region lies outside it."""
        positions = self.volume.positions(self.volume.voxels == region.index)
        return positions[np.argmin(((positions - positions.mean(axis=0)) ** 2).sum(axis=1))]


AAL = Atlas(
    "aal",
    "AAL",
    "Colin27",
    "aal116_labels.csv",
    "aal116_2mm.nii.gz",
    "colin27_t1_brain.nii.gz",
    labels.aal,
)
DESIKAN = Atlas(
    "desikan",
    "Desikan + aseg",
    "MNI152 2009c",
    "dk_aseg_labels.csv",
    "dk_aseg_1mm.nii.gz",
    "mni152_2009c_asym_t1_brain.nii.gz",
    labels.freesurfer,
)
ATLASES = {atlas.key: atlas for atlas in (AAL, DESIKAN)}
