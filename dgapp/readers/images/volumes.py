"""Tell when an image's files have changed, and check that it is in MNI space.

Nothing can prove that an image is in MNI space, but much can show that it is not.
"""

from functools import cache
from pathlib import Path

import numpy as np

from dgapp.atlases.desikan import DESIKAN
from dgapp.core.notice import InputError, Place
from dgapp.core.regions import Volume
from dgapp.readers.files import IMAGE_SUFFIX, stamp

# In mm: the brain, and a box a little larger than any standard template.
_BRAIN = np.array([[-72, -106, -70], [72, 72, 82]])
_TEMPLATES = np.array([[-110, -146, -96], [110, 110, 128]])
_STEP = 4  # mm between the points at which an image's content is judged
_BRAIN_SIZED = (0.5e6, 2.5e6)  # mm³

NORMALISE = "Use the image after spatial normalisation to MNI space."


def image_stamp(file: Path) -> object:
    """Return a value that changes with the image. An Analyze image is up to three files."""
    parts = (beside(file, kind + end) for kind in (".img", ".hdr", ".mat") for end in ("", ".gz"))
    return stamp(file), *(stamp(part) for part in parts if part.exists())


def beside(file: Path, suffix: str) -> Path:
    return file.with_name(IMAGE_SUFFIX.sub("", file.name) + suffix)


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
