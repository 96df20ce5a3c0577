"""PETSurfer's gtm.stats.dat: each region's uptake, corrected for partial volume."""

from pathlib import Path

from dgapp.readers.files import damaged, read_bytes
from dgapp.readers.text import decode

NAME = "gtm.stats.dat"
_NOT_BRAIN = ("csf", "head")  # tissue classes, which the correction needs


def read_uptake(file: Path) -> dict[str, float]:
    """Return the seventh field by the third. The file has no header."""
    text = decode(file, read_bytes(file))[0] or ""
    try:
        rows = [line.split() for line in text.splitlines() if line.strip()]
        if not text.endswith("\n") or not rows:
            raise ValueError
        return {
            name.removesuffix("-Proper"): float(uptake)
            for _, _, name, tissue, _, _, uptake, *_ in rows
            if tissue not in _NOT_BRAIN
        }
    except ValueError:
        raise damaged(file, "a row does not have PETSurfer's fields") from None
