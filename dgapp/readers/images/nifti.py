"""Open a NIfTI or Analyze image, knowing which side is left. Import it late: nibabel is slow."""

import logging
import math
from io import BytesIO
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
from nibabel.filebasedimages import ImageFileError
from nibabel.openers import ImageOpener

from dgapp.core.arrays import Floats
from dgapp.core.notice import InputError, Place
from dgapp.core.regions import Volume
from dgapp.readers.files import damaged, read_bytes, reading, too_large
from dgapp.readers.images.volumes import NORMALISE, beside
from dgapp.readers.study_files import Orientation

MAX_VOXELS = 150_000_000
_SMALL_BYTES = 50_000_000

# A header with no position does not say where MNI's origin is, but a standard grid does. For each
# shape: the voxel size, and y and z of the first voxel. All are symmetrical in x.
_GRIDS = {
    (91, 109, 91): (2, -126, -72),
    (181, 217, 181): (1, -126, -72),
    (182, 218, 182): (1, -126, -72),
    (121, 145, 121): (1.5, -126, -72),
    (61, 73, 61): (3, -126, -72),
    (113, 137, 113): (1.5, -120, -72),
    (79, 95, 79): (2, -112, -70),
    (79, 95, 68): (2, -112, -50),
    (79, 95, 69): (2, -112, -50),
    (53, 63, 46): (3, -112, -50),
    (193, 229, 193): (1, -132, -78),
    (197, 233, 189): (1, -134, -72),
}

logging.getLogger("nibabel.global").disabled = True  # it prints each header field that it mends


def _load(file: Path) -> Any:
    """Open an image. The .mat file of a gzipped Analyze pair is often left unpacked."""
    image: Any = nib.load(file, mmap=False)
    if "mat" in image.file_map and file.suffix == ".gz" and beside(file, ".mat").exists():
        image.file_map["mat"].filename = str(beside(file, ".mat"))
        return type(image).from_file_map(image.file_map, mmap=False)
    return image


def read_volume(file: Path, orientation: Orientation | None = None) -> Volume:
    """Read an image. `orientation` holds only if it does not plainly say which side is left."""
    with reading(file):
        file.open("rb").close()
    whole = False
    try:
        image = _load(file)
        shape = image.shape[:3]
        if len(shape) < 3 or min(shape) < 2 or any(size != 1 for size in image.shape[3:]):
            cause = "The image is not one three-dimensional volume."
            remedy = "For a series of frames, use their mean."
            raise InputError("not-a-volume", cause, remedy, Place(file))
        if np.prod(shape, dtype=float) > MAX_VOXELS:
            raise too_large(file, f"{MAX_VOXELS // 10**6} million voxels")
        if image.get_data_dtype().kind not in "iuf":
            raise ImageFileError
        affine = (_stated if _states_sides(image) else _assumed)(file, image, orientation)
        _require_voxels(image)
        whole = True
        voxels = image.get_fdata().reshape(shape, order="F")
    except ImageFileError:
        cause = "The file is not a NIfTI or Analyze image of numbers, or it is cut short."
        remedy = "Choose .nii or .nii.gz files, or .img files with their .hdr."
        raise InputError("not-an-image", cause, remedy, Place(file)) from None
    except Exception as error:  # nibabel and SciPy raise many kinds for a file they cannot read
        # Until the voxels are known to be there, only a false size can exhaust the memory.
        if isinstance(error, InputError) or (whole and isinstance(error, MemoryError)):
            raise
        if ".nii" not in file.suffixes and beside(file, ".mat").exists():
            cause = "The image is cut short, or the .mat file beside it is not SPM's."
            remedy = "Copy the image again, or move that .mat file to another folder."
            raise InputError("damaged-file", cause, remedy, Place(file)) from None
        raise damaged(file, "the image cannot be read to its end") from None
    return _along_mni_axes(file, voxels, affine)


def _require_voxels(image: Any) -> None:
    """Raise EOFError if a large image ends early. nibabel would first make room for all of it."""
    size = math.prod(map(int, image.shape)) * image.get_data_dtype().itemsize
    if size > _SMALL_BYTES:
        with ImageOpener(image.file_map["image"].filename) as stream:
            stream.seek(image.dataobj.offset + size - 1)
            if not stream.read(1):
                raise EOFError


def _states_sides(image: Any) -> bool:
    if isinstance(image.header, nib.Nifti1Header):
        return bool(image.header["sform_code"] or image.header["qform_code"])
    if "mat" not in image.file_map:
        raise ImageFileError
    from scipy import io  # slow to import

    # SPM99 stored only M, which leaves out the flip.
    mat = Path(image.file_map["mat"].filename)
    return mat.exists() and mat.stat().st_size > 0 and "mat" in io.loadmat(BytesIO(read_bytes(mat)))


def _stated(file: Path, image: Any, orientation: Orientation | None) -> Floats:
    """Return the image's affine, unless its two forms are each other's mirror image."""
    header = image.header
    if not (isinstance(header, nib.Nifti1Header) and header["sform_code"] and header["qform_code"]):
        return image.affine
    forms = image.get_sform(), image.get_qform()
    if np.linalg.det(forms[0]) * np.linalg.det(forms[1]) >= 0:
        return image.affine
    if orientation is None:
        raise InputError(
            "unknown-sides",
            "The image's sform and qform disagree on which side is left.",
            "State whether it is stored as neurological (left first) or radiological (right "
            "first), or ask whoever made it to correct its header.",
            Place(file),
        )
    affine = image.affine.copy()  # the sform, mirrored about the midline if need be
    affine[0] *= 1 if (affine[0, 0] > 0) == (orientation == "neurological") else -1
    return affine


def _assumed(file: Path, image: Any, orientation: Orientation | None) -> Floats:
    if orientation is None:
        raise InputError(
            "unknown-sides",
            "The image does not say which side is left: it has no sform or qform, and no .mat "
            "file from SPM.",
            "State whether it is stored as neurological (left first) or radiological (right "
            "first). Ask whoever made it: the picture cannot show this.",
            Place(file),
        )
    shape, sizes = image.shape[:3], np.abs(image.header.get_zooms()[:3])
    origin = image.header["origin"][:3] if "origin" in image.header else np.zeros(3)
    affine = np.diag([*sizes, 1.0])
    if origin.any():  # SPM's, in voxels counted from 1
        affine[:3, 3] = (1 - origin) * sizes
    elif shape in _GRIDS and np.allclose(sizes, _GRIDS[shape][0]):
        affine[:3, 3] = -((shape[0] - 1) // 2) * sizes[0], *_GRIDS[shape][1:]
    else:
        cause = (
            "The image's header does not give its position, and its grid is not a standard MNI "
            "grid."
        )
        raise InputError("not-mni", cause, NORMALISE, Place(file))
    if orientation == "radiological":
        affine[0] *= -1
    return affine


def _along_mni_axes(file: Path, voxels: Floats, affine: Floats) -> Volume:
    matrix = np.abs(affine[:3, :3])
    large = matrix > 1e-3 * matrix.max()
    if not np.isfinite(affine).all() or not (large.sum(0) == 1).all() or not large.any(1).all():
        cause = "The image is tilted, as scans are in their native space and not in MNI space."
        raise InputError("not-mni", cause, NORMALISE, Place(file))
    turn = nib.io_orientation(affine)  # type: ignore[no-untyped-call]
    affine = affine @ nib.orientations.inv_ornt_aff(turn, voxels.shape)  # type: ignore[no-untyped-call]
    voxels = nib.apply_orientation(voxels, turn)  # type: ignore[no-untyped-call]
    return Volume(voxels, affine[:3, 3], np.diag(affine)[:3])
