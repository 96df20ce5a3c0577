"""Find the files that a project names by their full paths, after they have moved with it.

A project has a full path for a file on another drive. One saved by dgapp 0.1.0 also has full
paths for files beside it on a mapped drive.
"""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from dgapp.core.cohort import Cohort
from dgapp.core.notice import InputError
from dgapp.readers.source_files import checksum


def find_moved(paths: Iterable[Path], cohort: Cohort, folder: Path) -> dict[Path, Path]:
    """Return the new place of each of the `paths` that is missing, or nothing if none is found.

    It looks for a folder above them that has become the project's `folder`, or one above that.
    A name alone proves nothing, so every missing table must be there with the contents it had.
    """
    missing = {path for path in paths if not os.path.exists(path)}  # noqa: PTH110, never raises
    checksums = {file: known for file, known in cohort.checksums.items() if file in missing}
    if not checksums:
        return {}
    for old, new in itertools.product(min(checksums).parents, (folder, *folder.parents)):
        moved = {path: new / path.relative_to(old) for path in missing if path.is_relative_to(old)}
        if all(file in moved and _has(moved[file], known) for file, known in checksums.items()):
            return moved
    return {}


def _has(file: Path, known_checksum: str) -> bool:
    try:
        return checksum(file) == known_checksum
    except InputError:
        return False
