"""Region means of many images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from dgapp.atlases.atlas import Atlas, words
from dgapp.atlases.catalogue import DEFAULT_EDITION, EDITIONS, own_atlas
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, Place
from dgapp.core.regions import Region
from dgapp.readers.files import Memo
from dgapp.readers.images import review
from dgapp.readers.images.means import Means, Sampler
from dgapp.readers.images.own_atlas import label_code_pages, read_own_atlas
from dgapp.readers.images.review import Scan
from dgapp.readers.images.series import prefixes, refuse_native
from dgapp.readers.images.volumes import check_space, image_stamp
from dgapp.readers.study_files import Images, OwnAtlas
from dgapp.readers.text import code_page_notice

# Reference regions that are several of an atlas's own, by how their names begin or end.
REFERENCES = {
    "whole cerebellum": ("Cerebel", "Vermis", "Cerebellum-Cortex", "Cerebellum-White-Matter"),
    "cerebellar cortex": ("Cerebel", "Cerebellum-Cortex"),
    "vermis": ("Vermis",),
}


@dataclass(frozen=True, eq=False)
class Extraction:
    atlas: Atlas
    regions: tuple[Region, ...]
    scans: list[Scan]
    notices: list[Notice]


def choose_atlas(name: str | None, own: OwnAtlas | None) -> Atlas | None:
    if own:
        return own_atlas(read_own_atlas(own))
    return EDITIONS[name].atlas if name else None


def reference_names(atlas: Atlas) -> list[str]:
    return [name for name in REFERENCES if _parts(atlas, name)]


def _parts(atlas: Atlas, name: str) -> list[Region]:
    parts = REFERENCES.get(name.lower(), ())
    return [r for r in atlas.regions if r.name.startswith(parts) or r.name.endswith(parts)]


def reference_regions(atlas: Atlas, names: Sequence[str]) -> list[Region]:
    regions = []
    for name in names:
        region = atlas.spellings.get(words(name))
        if not (found := [region] if region else _parts(atlas, name)):
            remedy = "Choose regions of this atlas, or a mask image."
            raise InputError("unknown-region", f"{atlas.title} has no region “{name}”.", remedy)
        regions += found
    return list(dict.fromkeys(regions))


_samplers: Memo[Sampler] = Memo(4)
_means: Memo[tuple[Means, bool]] = Memo(50_000)


def extract(
    files: Sequence[Path], name: str | None, own: OwnAtlas | None, images: Images, monitor: Monitor
) -> Extraction:
    """Return each image's region means.

    With no atlas stated, it is the DGMM paper's: AAL without the cerebellum.
    """
    atlas, _, regions = EDITIONS[name or DEFAULT_EDITION]
    if own:
        atlas = own_atlas(read_own_atlas(own))
        regions = atlas.regions
    labels = [region.index for region in atlas.regions]
    sampler = _samplers.get(atlas.key, lambda: Sampler(atlas.volume, labels))
    samplers: dict[object, Sampler] = {atlas.key: sampler}
    reference = [atlas.regions.index(r) for r in reference_regions(atlas, images.reference)]
    if mask := images.reference_mask:
        samplers[image_stamp(mask)] = _mask_sampler(mask)

    def scan(file: Path, prefix: str) -> Scan:
        refuse_native(file, prefix)
        (means, usual), *masked = _measure(file, images, samplers)
        if not means.covered.any():
            cause = "The image has no value in any region of the atlas."
            raise InputError("not-mni", cause, "Check that it is in MNI space.", Place(file))
        scale, whole = 1.0, True
        if masked or reference:
            where = (masked[0][0], [0]) if masked else (means, reference)
            scale, whole = _reference(file, *where)
        own = slice(len(regions))
        checks = {review.UNUSUAL_SPACE: usual, review.CUT_REFERENCE: whole}
        doubts = tuple(doubt for doubt, passed in checks.items() if not passed)
        coverage = means.covered / np.maximum(means.sizes, 1)
        all_zero = (means.zeros == means.covered) & (means.covered > 0)
        return Scan(file, means.values[own] / scale, coverage[own], all_zero[own], None, doubts)

    scans = []
    monitor.plan(len(files))
    for number, (file, prefix) in enumerate(prefixes(files).items(), start=1):
        monitor.stage(f"Measuring image {number:,} of {len(files):,}")
        try:
            scans.append(scan(file, prefix))
        except InputError as error:
            nothing = np.zeros(len(regions))
            scans.append(Scan(file, nothing + np.nan, nothing, nothing, error.notice))
        monitor.advance()
    scans = review.with_doubts(scans)
    notices = list(map(code_page_notice, label_code_pages(own)))
    notices += review.scan_notices(regions, scans, images)
    return Extraction(atlas, regions, scans, notices)


def _measure(
    file: Path, images: Images, samplers: dict[object, Sampler]
) -> list[tuple[Means, bool]]:
    from dgapp.readers.images.nifti import read_volume

    def measure(sampler: Sampler) -> tuple[Means, bool]:
        volume = read_volume(file, images.orientation)
        usual = check_space(file, volume)
        return sampler.means(volume), usual

    stamp = image_stamp(file)
    return [
        _means.get((stamp, images.orientation, key), partial(measure, sampler))
        for key, sampler in samplers.items()
    ]


def _mask_sampler(file: Path) -> Sampler:
    from dgapp.readers.images.nifti import read_volume

    mask = read_volume(file)
    check_space(file, mask)
    voxels = np.nan_to_num(mask.voxels)
    if voxels.max() <= 0:
        cause = "The mask of the reference region is empty."
        raise InputError("empty-mask", cause, "Choose an image of zeros and ones.", Place(file))
    # A mask that was resliced has soft edges. One of whole numbers may have several labels.
    inside = voxels > (0 if (voxels % 1 == 0).all() and voxels.max() != 255 else voxels.max() / 2)
    return Sampler(replace(mask, voxels=inside.astype(np.float32)), [1])


def _reference(file: Path, means: Means, rows: list[int]) -> tuple[float, bool]:
    """Return the reference region's mean, and whether the image covers nearly all of it."""
    covered = means.covered[rows]
    share, zeros = covered.sum() / means.sizes[rows].sum(), means.zeros[rows].sum()
    if share < 0.5:
        cause = "The image covers less than half of the reference region."
    elif zeros > 0.05 * covered.sum():
        cause = "Over 5% of the reference region is exactly zero, as if it had not been scanned."
    elif (mean := np.nansum(means.values[rows] * covered) / covered.sum()) > 0:
        return mean, share >= review.GOOD_COVERAGE and zeros < 0.01 * covered.sum()
    else:
        cause = "The image's mean in the reference region is not above zero."
    raise InputError("no-reference", cause, "Choose another reference region.", Place(file))
