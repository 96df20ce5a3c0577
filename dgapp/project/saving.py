"""Write files without ever leaving half of one."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from dgapp.core.notice import InputError, Place


def write_files(folder: Path, texts: Mapping[str, str | bytes]) -> None:
    """Write all the files aside first, so that a full disk spoils no earlier one."""
    # Beside their targets and not in a temporary folder, whose permissions they would keep.
    aside = {name: folder / f".{name}.part" for name in texts}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as leftovers:
            for name, text in texts.items():
                leftovers.callback(aside[name].unlink, missing_ok=True)
                aside[name].write_bytes(text.encode() if isinstance(text, str) else text)
            for name in texts:
                aside[name].replace(folder / name)
    except OSError as error:
        raise InputError(
            "cannot-write",
            f"The files could not be saved: {error.strerror}.",
            "Choose a folder that you may write to, and close the files in other programs.",
            Place(folder),
        ) from None
