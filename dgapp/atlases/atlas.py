"""What an atlas is. `catalogue` lists those that ship with dgapp."""

import csv
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.regions import Region, Volume
from dgapp.core.resources import RESOURCES

FOLDER = RESOURCES / "atlases"
TEMPLATES = {
    "Colin27": "colin27_t1_brain.nii.gz",
    "MNI152 2009c": "mni152_2009c_asym_t1_brain.nii.gz",
}


def words(name: str) -> str:
    """Return a name in lower case with underscores, since R and SPSS rewrite hyphens."""
    return re.sub(r"[\s_.\-]+", "_", name.casefold()).strip("_")


def structure_of(region: Region) -> str:
    """Return a region's name without its side."""
    return re.sub(r"^(Left|Right)-|(?<=^ctx[-_])[lr]h[-_]|_[LR]$", "", region.name)


@cache
def load_volume(file: str) -> Volume:
    import nibabel as nib  # slow to import, and a worker process needs none

    image = nib.as_closest_canonical(nib.load(FOLDER / file))  # type: ignore[no-untyped-call]
    return Volume(np.asarray(image.dataobj), image.affine[:3, 3], np.diag(image.affine)[:3])


@cache
def label_table(file: str) -> list[dict[str, str]]:
    with (FOLDER / file).open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


@dataclass(frozen=True, eq=False)
class Atlas:
    key: str  # which its regions carry
    title: str
    regions: tuple[Region, ...]
    load: Callable[[], Volume]
    template_title: str = "MNI152 2009c"
    full_name: str = ""  # for the methods text, with the reference to cite
    reference: str = ""
    other_names: Callable[[Region], Iterable[str]] = lambda _: ()  # that tools write for a region
    # By their names in a study file: a title, and how many of its first regions they have.
    # With none, a study names the whole atlas by its key.
    editions: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    codes: Mapping[int, Region] = field(default_factory=dict)  # numbers that no other atlas uses
    on_surface: bool = False  # whether `surface` has its cortical regions

    @cached_property
    def spellings(self) -> dict[str, Region]:
        """Its regions, by the `words` of every name that they go by."""
        own = {words(region.name): region for region in self.regions}
        return own | {name: region for region in self.regions for name in self.other_names(region)}

    @cached_property
    def pairs(self) -> dict[Region, tuple[Region, Region]]:
        """Its left and right regions, by the region that is both together."""
        by_label, pairs = {region.label: region for region in self.regions}, {}
        for left in self.regions if self.reference else ():  # a user's own has only its own names
            name = left.label.removeprefix("Left ")
            if right := by_label.get(f"Right {name}"):
                label = f"{name[0].upper()}{name[1:]} (both sides)"
                pairs[Region(self.key, left.index, structure_of(left), label, right.index)] = (
                    left,
                    right,
                )
        return pairs

    @cached_property
    def volume(self) -> Volume:
        """Each voxel's `Region.index`, or zero."""
        return self.load()

    @property
    def template(self) -> Volume:
        """The T1 image that the atlas fits."""
        return load_volume(TEMPLATES[self.template_title])

    def load_all(self) -> None:
        """Read now what drawing it needs."""
        _ = self.template, self._labelled

    def region_at(self, position: Floats) -> Region | None:
        return self.numbered(self.volume.voxels[self.volume.index(position)])

    def numbered(self, index: int) -> Region | None:
        return next((region for region in self.regions if region.index == index), None)

    def centre(self, region: Region) -> Floats:
        """Return the region's voxel nearest to its centroid, which may itself lie outside."""
        positions = self.positions(region)
        return positions[np.argmin(((positions - positions.mean(axis=0)) ** 2).sum(axis=1))]

    def positions(self, region: Region) -> Floats:
        """Return the positions of the region's voxels, in mm. Of one on both sides, the left's."""
        return self.volume.origin + self.volume.spacing * self.voxels_of(region.index)

    def voxels_of(self, index: int) -> Ints:
        """Return the indices of each voxel that has this label."""
        labels, places = self._labelled
        return np.column_stack(np.unravel_index(places[labels == index], self.volume.voxels.shape))

    @cached_property
    def _labelled(self) -> tuple[np.ndarray, Ints]:
        labels = self.volume.voxels.ravel()
        return labels[inside := labels > 0], np.flatnonzero(inside)


def regions_in(table: str, key: str) -> tuple[Region, ...]:
    """Return a table's regions. Its column `in_words` names each as a clinician would."""
    rows = label_table(table)
    return tuple(Region(key, int(row["index"]), row["name"], row["in_words"]) for row in rows)
