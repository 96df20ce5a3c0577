"""Whether a study's files are still there, and still the same."""

from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from dgapp.core.cohort import Cohort
from dgapp.core.notice import InputError
from dgapp.core.study import Study
from dgapp.readers.files import checksum, stamp


def source_paths(study: Study) -> set[Path]:
    sources = filter(None, (study.participants, study.target, *study.blocks))
    paths = {path for each in sources for file in each.files for path in (file.path, file.samples)}
    for block in study.blocks:
        paths.add(block.images.reference_mask)
        paths |= {block.own_atlas.image, block.own_atlas.labels} if block.own_atlas else set()
    return set(filter(None, paths))


def file_stamps(study: Study) -> set[Hashable]:
    """They differ once a file has been saved again, moved or removed."""
    stamps = set()
    for path in source_paths(study):
        with suppress(InputError):
            stamps.add(stamp(path))
    return stamps


def all_present(study: Study) -> bool:
    return len(file_stamps(study)) == len(source_paths(study))


def any_differs(cohort: Cohort) -> bool:
    """Whether a file that is here has other contents than when it was read."""
    for file, earlier in {table.file: table.checksum for table in cohort.tables}.items():
        with suppress(InputError):
            if checksum(file) != earlier:
                return True
    return False
