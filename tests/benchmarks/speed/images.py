"""Region means of made-up images on the 2 mm grid."""

import tempfile
import time
from pathlib import Path

import nibabel as nib
import numpy as np

from dgapp.atlases.aal import AAL
from dgapp.core.monitor import Monitor
from dgapp.readers.images.extraction import extract
from dgapp.readers.study_files import Images
from tests.benchmarks.speed.measuring import apart, beside


def _atlas():
    affine = nib.affines.from_matvec(np.diag(AAL.volume.spacing), AAL.volume.origin)
    return nib.Nifti1Image(AAL.volume.voxels.astype(np.int16), affine)


def _own(files):
    extract(files[:1], "aal116", None, Images(), Monitor())  # imports, and opens the atlas
    start = time.perf_counter()
    found = extract(files[1:], "aal116", None, Images(), Monitor())
    return time.perf_counter() - start, [scan.values for scan in found.scans]


def _nilearn(files):
    from nilearn.maskers import NiftiLabelsMasker

    masker = NiftiLabelsMasker(_atlas(), standardize=None, reports=False).fit(files[0])
    start = time.perf_counter()
    found = masker.transform(files[1:])
    return time.perf_counter() - start, found


def means():
    """Each is timed in new processes, since dgapp remembers the images that it has measured."""
    atlas, rng = _atlas(), np.random.default_rng(0)
    brain = np.asarray(atlas.dataobj) > 0
    for suffix in (".nii", ".nii.gz"):
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"sub-{number}{suffix}") for number in range(201)]
            for file in files:
                voxels = brain * rng.uniform(0.5, 1.5, brain.shape)
                nib.Nifti1Image(voxels.astype(np.float32), atlas.affine).to_filename(file)
            own, theirs = ([apart(work, files) for _ in range(3)] for work in (_own, _nilearn))
            few = apart(_own, files[:21])[1]
        np.testing.assert_allclose(own[0][0][1], theirs[0][0][1], rtol=1e-5)
        ours, nilearn = (np.median([found[0] for found, _ in runs]) for runs in (own, theirs))
        yield f"{suffix}: {few} MB for 20, {own[0][1]} MB for 200, nilearn {theirs[0][1]:,} MB"
        yield from beside(ours, {"nilearn": nilearn})
