"""Made-up images in MNI space."""

import nibabel as nib
import numpy as np

from dgapp.atlases.aal import AAL

# A coarse grid that is not the atlas's, and covers all of it.
AFFINE = np.array([[6.0, 0, 0, -91], [0, 6, 0, -125], [0, 0, 6, -73], [0, 0, 0, 1]])
SHAPE = (31, 37, 31)
SLOPES = np.array([0.02, 0.01, -0.005])


def ramp(level=10.0):
    """Trilinear resampling is exact for it, so a region's mean is its value at the centroid."""
    positions = nib.affines.apply_affine(AFFINE, np.moveaxis(np.indices(SHAPE), 0, -1))
    return level + positions @ SLOPES


def ramp_means(level=10.0):
    volume = AAL.volume
    labels, positions = volume.voxels[volume.voxels > 0], volume.positions(volume.voxels > 0)
    sizes = np.bincount(labels.astype(int))[1:]
    return level + np.bincount(labels.astype(int), positions @ SLOPES)[1:] / sizes


def save(file, voxels, affine=AFFINE):
    file.parent.mkdir(parents=True, exist_ok=True)
    nib.save(nib.Nifti1Image(voxels, affine), file)
    return file
