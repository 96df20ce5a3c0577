"""Write files so that a crash, a full disk or Cancel never leaves half of one."""

import errno
import hashlib
import os
import secrets
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place
from dgapp.project.permissions import creation_mode, set_permissions

_OPEN_FILES = Path("/proc/self/fd")


def write_file(
    file: Path,
    content: str | bytes,
    private: bool = False,
    keep_earlier: bool = False,
    monitor: Monitor | None = None,
) -> Path | None:
    """Write a file, replacing any earlier one only once it is complete. A link stays a link.

    A `private` file holds participants' data. With `keep_earlier`, the earlier file is renamed
    and not replaced, and its new name is returned.
    """
    with writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned_drafts(file.parent)
        check_replaceable(file)
        kept = earlier_name(file) if keep_earlier else None
        with closing(Draft(file if kept else file.resolve(), private)) as draft:
            draft.write(content, replacing=file.is_file() and not kept)
            if monitor:
                monitor.finish()
            if kept:
                file.rename(kept)
            draft.publish()
    return kept


def write_files(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    for name, content in contents.items():
        write_file(folder / name, content)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write into a message for the user."""
    try:
        yield
    except OSError as error:
        remedy = (
            "Make room on the disk, or save to another."
            if error.errno == errno.ENOSPC
            else "Choose a folder that you may write to, and close the file in other programs."
        )
        cause = f"Saving failed: {error.strerror}."
        raise InputError("cannot-write", cause, remedy, Place(path)) from None


class Draft:
    """The new content of a file, which is out of sight until it is published.

    It is made in the file's own folder, whose permissions it must inherit. On Linux it has no
    name, so a kill leaves nothing. Elsewhere the next save into that folder removes it.
    """

    def __init__(self, file: Path, private: bool) -> None:
        self.file, self._private = file, private
        self._hidden = self._path = draft_name(file.parent)
        mode, descriptor = creation_mode(file.parent, private), None
        if sys.platform == "linux" and _OPEN_FILES.is_dir():
            with suppress(OSError):  # network file systems have no files without a name
                descriptor = os.open(file.parent, os.O_TMPFILE | os.O_WRONLY, mode)
                self._path = _OPEN_FILES / str(descriptor)
        if descriptor is None:
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
            descriptor = os.open(self._hidden, flags, mode)
        self._stream = os.fdopen(descriptor, "wb")

    def write(self, content: str | bytes, replacing: bool) -> None:
        """If it is `replacing` an earlier version of the file, it takes that one's permissions."""
        set_permissions(self._path, self.file if replacing else None, self._private)
        self._stream.write(content.encode() if isinstance(content, str) else content)
        self._stream.flush()
        os.fsync(self._stream.fileno())

    def publish(self) -> None:
        if self._path != self._hidden:
            # Python follows the link in /proc only if it is also given a descriptor.
            os.link(self._path, self._hidden, src_dir_fd=self._stream.fileno())
        self._stream.close()
        self._hidden.replace(self.file)

    def close(self) -> None:
        with suppress(OSError):
            self._stream.close()
        self._hidden.unlink(missing_ok=True)


def draft_name(folder: Path) -> Path:
    """Return a new hidden name, which tells which process it belongs to."""
    return folder / f".dgapp-{os.getpid()}-{secrets.token_hex(4)}.part"


def remove_abandoned_drafts(folder: Path) -> None:
    import psutil  # it would slow the start

    for draft in folder.glob(".dgapp-*-*.part"):
        with suppress(OSError, ValueError, OverflowError):
            if not psutil.pid_exists(int(draft.name.split("-")[1])):
                draft.unlink()


def check_replaceable(file: Path) -> None:
    """Raise OSError if the file is read-only, open in a program such as Excel, or a folder."""
    with suppress(FileNotFoundError):
        file.open("r+b").close()


def refuse_inputs(files: Iterable[Path], inputs: Iterable[Path], remedy: str) -> None:
    """Raise if writing these files would replace one that a study reads."""
    if file := next(iter(among(files, inputs)), None):
        cause = f"Saving would replace {file.name}, which is one of the study's own data files."
        raise InputError("replaces-input", cause, remedy, Place(file))


def among(files: Iterable[Path], others: Iterable[Path]) -> list[Path]:
    """Return the files that are also among the others, by whatever link or letter case."""
    existing = [other for other in others if os.path.exists(other)]  # noqa: PTH110 (never raises)
    return [file for file in files if file.exists() and any(map(file.samefile, existing))]


def earlier_name(file: Path) -> Path:
    """Return a free name, such as report-earlier-1.docx, under which to keep someone's file."""
    suffix = "".join(file.suffixes[-2:]) if file.suffix == ".gz" else file.suffix
    stem = file.name.removesuffix(suffix)
    names = (file.with_name(f"{stem}-earlier-{number}{suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def checksum(content: str | bytes | Path) -> str:
    """Return the SHA-256 by which dgapp recognises a file that it wrote and nobody changed."""
    if isinstance(content, Path):
        with content.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()
