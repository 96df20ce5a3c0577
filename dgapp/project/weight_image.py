"""A value for each region, as a NIfTI image in MNI space."""

import gzip
from collections.abc import Mapping
from typing import Any

import nibabel as nib
import numpy as np

from dgapp.atlases.atlas import Atlas
from dgapp.core.regions import Region


def nifti_bytes(
    atlas: Atlas, values: Mapping[Region, float], description: str, compressed: bool
) -> bytes:
    """On the atlas's own grid, and zero elsewhere."""
    volume = atlas.volume
    by_label = np.zeros(int(volume.voxels.max()) + 1, dtype=np.float32)
    for region, value in values.items():
        by_label[region.indices] = value
    affine = np.diag([*volume.spacing, 1.0])
    affine[:3, 3] = volume.origin
    make: Any = nib.Nifti1Image
    image = make(by_label[volume.voxels.astype(np.intp)], affine)
    image.set_sform(affine, "mni")
    image.set_qform(affine, "mni")
    image.header.set_xyzt_units("mm")
    image.header["descrip"] = description.encode("ascii", "replace")[:79]
    return gzip.compress(image.to_bytes(), 3, mtime=0) if compressed else image.to_bytes()
