"""Open users' files, and remember what was made of them."""

import gzip
import os
import re
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BufferedIOBase, BytesIO
from itertools import chain
from pathlib import Path
from typing import Generic, TypeVar

from dgapp.core.monitor import Monitor, check_cancelled
from dgapp.core.notice import InputError, Place

T = TypeVar("T")

MAX_BYTES = 500_000_000
MAX_LINE_BYTES = 100_000_000
MAX_PEOPLE = 2_000_000  # in a genetics file
_BYTES_AT_ONCE = 1_000_000
IMAGE_SUFFIX = re.compile(r"\.(nii|img|hdr)(\.gz)?$", re.IGNORECASE)
_clearers: list[Callable[[], None]] = []


class Memo(Generic[T]):
    """A cache of the latest results, since the wizard reads the same files many times."""

    def __init__(self, size: int) -> None:
        self._slot = lru_cache(size)(lambda _: list[T]())
        _clearers.append(self._slot.cache_clear)

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        slot = self._slot(key)
        if not slot:
            check_cancelled()
            slot.append(make())
            check_cancelled()
        return slot[0]


def forget_files() -> None:
    """Empty every `Memo`, to free the memory once no more will be read."""
    for clear in _clearers:
        clear()


def damaged(file: Path, how: str, row: int | None = None) -> InputError:
    cause = f"A file is damaged or cut short: {how}."
    return InputError("damaged-file", cause, "Download or copy it again.", Place(file, row))


def too_large(file: Path, what: str) -> InputError:
    cause = f"The file has more than the {what} that dgapp reads."
    return InputError("file-too-large", cause, "Save only what the analysis needs.", Place(file))


def check_count(file: Path, count: float, limit: int, things: str) -> None:
    """Refuse a file that has more of these things than the limit."""
    if count > limit:
        raise too_large(file, f"{limit:,} {things}")


@contextmanager
def reading(file: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        cause = "A file was not found."
        remedy = "Check that it has not been moved or renamed, and choose it again."
        raise InputError("missing-file", cause, remedy, Place(file)) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise damaged(file, "it cannot be unpacked") from None
    except OSError as error:
        cause = f"A file could not be read: {error.strerror}."
        remedy = "Check that it is a file that you may open, and close it in other programs."
        raise InputError("unreadable-file", cause, remedy, Place(file)) from None


def is_folder(path: Path) -> bool:
    """Return whether the path is a folder.

    Unlike `Path.is_dir`, this leaves a forbidden or over-long path for `reading` to explain.
    """
    return os.path.isdir(path)  # noqa: PTH112


def is_image(file: Path) -> bool:
    """Return whether the file is named as a NIfTI or Analyze image."""
    return IMAGE_SUFFIX.search(file.name) is not None


def stamp(file: Path) -> Hashable:
    """Return a value that changes when the file does, for files too large or many to compare."""
    with reading(file):
        status = file.stat()
    return file, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _unpacked(raw: BufferedIOBase) -> BufferedIOBase:
    packed = raw.read(2) == b"\x1f\x8b"
    raw.seek(0)
    return gzip.GzipFile(fileobj=raw) if packed else raw


def read_bytes(file: Path, limit: int | None = None) -> bytes:
    """Return a file's content, unpacked if it is gzipped. The usual limit is a table's."""
    limit = limit or MAX_BYTES
    with reading(file), file.open("rb") as raw:
        stream, content = _unpacked(raw), BytesIO()
        while file.stat().st_size <= limit and content.tell() <= limit:
            if not content.write(stream.read(_BYTES_AT_ONCE)):
                return content.getvalue()
    raise too_large(file, f"{limit // 10**6} MB")


def read_batches(file: Path, monitor: Monitor) -> Iterator[bytes]:
    """Yield a file's whole lines, many at a time, and report progress."""
    with reading(file), file.open("rb") as raw:
        monitor.plan(file.stat().st_size)
        stream, done = _unpacked(raw), 0
        while lines := stream.read(_BYTES_AT_ONCE):
            if not lines.endswith(b"\n"):
                last = lines.rfind(b"\n") + 1
                lines += stream.readline(MAX_LINE_BYTES)
                if len(lines) - last > MAX_LINE_BYTES:
                    raise too_large(file, f"{MAX_LINE_BYTES // 10**6} MB in one line")
            if not done:
                if b"\r" in lines and b"\n" not in lines:  # as Excel for Mac ends its lines
                    stream = BytesIO(lines.replace(b"\r", b"\n"))
                    continue
                lines = lines.removeprefix(b"\xef\xbb\xbf")
            yield lines
            monitor.advance(raw.tell() - done)
            done = raw.tell()


def read_lines(file: Path, monitor: Monitor) -> Iterator[tuple[int, bytes]]:
    """Yield the numbered lines that hold something."""
    lines = chain.from_iterable(map(BytesIO, read_batches(file, monitor)))
    return (each for each in enumerate(lines, 1) if not each[1].isspace())
