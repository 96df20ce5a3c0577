"""Open a NIfTI or Analyze image, knowing which side is left, and check that it is in MNI space.

Nothing can prove that an image is in MNI space, but much can show that it is not.
"""

import logging
import math
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
from nibabel.filebasedimages import ImageFileError
from nibabel.openers import ImageOpener

from dgapp.atlases.desikan import DESIKAN
from dgapp.core.arrays import Floats
from dgapp.core.notice import InputError, Place
from dgapp.core.regions import Volume
from dgapp.readers.files import IMAGE_SUFFIX, damaged, read_bytes, reading, stamp, too_large
from dgapp.readers.study_files import Orientation

# In mm: the brain, and a box a little larger than any standard template.
_BRAIN = np.array([[-72, -106, -70], [72, 72, 82]])
_TEMPLATES = np.array([[-110, -146, -96], [110, 110, 128]])
_STEP = 4  # mm between the points at which an image's content is judged
_BRAIN_SIZED = (0.5e6, 2.5e6)  # mm³

MAX_VOXELS = 150_000_000
_SMALL_BYTES = 50_000_000
NORMALISE = "Use the image after spatial normalisation to MNI space."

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


def image_stamp(file: Path) -> object:
    """Return a value that changes with the image. An Analyze image is up to three files."""
    parts = (_beside(file, kind + end) for kind in (".img", ".hdr", ".mat") for end in ("", ".gz"))
    return stamp(file), *(stamp(part) for part in parts if part.exists())


def _beside(file: Path, suffix: str) -> Path:
    return file.with_name(IMAGE_SUFFIX.sub("", file.name) + suffix)


def _load(file: Path) -> Any:
    """Open an image. The .mat file of a gzipped Analyze pair is often left unpacked."""
    image: Any = nib.load(file, mmap=False)
    if "mat" in image.file_map and file.suffix == ".gz" and _beside(file, ".mat").exists():
        image.file_map["mat"].filename = str(_beside(file, ".mat"))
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
        if ".nii" not in file.suffixes and _beside(file, ".mat").exists():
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


def check_space(file: Path, volume: Volume) -> bool:
    """Return whether the image's extent is a usual one, and refuse it if far from MNI space."""
    low, high = volume.origin, volume.end
    beyond_low, beyond_high = low < _TEMPLATES[0], high > _TEMPLATES[1]
    cut_low, cut_high = low > _BRAIN[0] + 10, high < _BRAIN[1] - 10
    # A cropped image cuts the brain and a padded one overhangs. Only a displaced one does both.
    if ((beyond_low & cut_high) | (beyond_high & cut_low)).any():
        why = "its field of view is displaced from the brain"
    elif volume.spacing.min() < 0.1 or volume.spacing.max() > 12:
        why = "its voxels are not measured in millimetres"
    elif _brain_is_elsewhere(volume):
        why = "much of the brain in it lies outside the template's"
    else:
        return not (beyond_low | beyond_high).any()
    raise InputError("not-mni", f"The image is far from MNI space: {why}.", NORMALISE, Place(file))


def _brain_is_elsewhere(volume: Volume) -> bool:
    """Return whether the brain lies away from the atlas.

    Judged only where the signal has the size of a brain, and so must be one.
    """
    strides = np.maximum(1, _STEP // volume.spacing).astype(int)
    sample = np.abs(volume.voxels[tuple(slice(None, None, stride) for stride in strides)])
    sample = np.where(np.isfinite(sample), sample, 0)
    signal = sample > 0.1 * np.percentile(sample, 99)
    spacing = strides * volume.spacing
    size = signal.sum() * spacing.prod()
    if not _BRAIN_SIZED[0] < size < _BRAIN_SIZED[1] or signal.mean() > 0.45:
        return False
    near = _near_brain()
    voxels = np.round((volume.origin + spacing * np.argwhere(signal) - near.origin) / near.spacing)
    inside = near.voxels[*np.clip(voxels, 0, np.array(near.voxels.shape) - 1).astype(int).T]
    return np.average(inside, weights=sample[signal]) < 0.8


@cache
def _near_brain() -> Volume:
    from scipy import ndimage  # slow to import

    template = DESIKAN.template
    brain = np.pad(template.voxels[::_STEP, ::_STEP, ::_STEP] > 0, 3)
    near = ndimage.binary_dilation(ndimage.binary_fill_holes(brain), iterations=2)
    spacing = _STEP * template.spacing
    return Volume(near.astype(float), template.origin - 3 * spacing, spacing)
