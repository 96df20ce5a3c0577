"""Write files without ever leaving half of one."""

import errno
import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from dgapp.core.notice import InputError, Place


def write_files(folder: Path, texts: Mapping[str, str | bytes]) -> None:
    """Write all the files aside first, so that a full disk or a crash spoils no earlier one."""
    targets = {(folder / name).resolve(): text for name, text in texts.items()}
    # Beside their targets and not in a temporary folder, whose permissions they would keep.
    aside = {file: file.with_name(f".{file.name}.part") for file in targets}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as leftovers:
            for file, text in targets.items():
                with aside[file].open("wb") as stream:
                    leftovers.callback(aside[file].unlink, missing_ok=True)
                    _take_permissions(aside[file], file)
                    stream.write(text.encode() if isinstance(text, str) else text)
                    stream.flush()
                    os.fsync(stream.fileno())
            for file in targets:
                aside[file].replace(file)
    except OSError as error:
        remedy = (
            "Make room on the disk, or save to another."
            if error.errno == errno.ENOSPC
            else "Choose a folder that you may write to, and close the file in other programs."
        )
        place = Place(next(iter(targets)) if len(targets) == 1 else folder)
        raise InputError(
            "cannot-write", f"Saving failed: {error.strerror}.", remedy, place
        ) from None


def _take_permissions(new: Path, earlier: Path) -> None:
    """A file that was made private stays so, and one that was made read-only is not replaced."""
    if earlier.is_file():
        if not os.access(earlier, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only")
        with suppress(OSError):  # some network shares have no permissions to set
            shutil.copymode(earlier, new)
