"""Open users' files, and remember what was made of them."""

import gzip
import logging
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BufferedIOBase
from pathlib import Path
from typing import Generic, TypeVar

from bs4 import UnicodeDammit

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place

T = TypeVar("T")

MAX_BYTES = 500_000_000
COPY_AGAIN = "Download or copy it again."

# It warns of undecodable characters in an empty file, which has a message of its own here.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class Memo(Generic[T]):
    """The wizard asks for the same files again and again."""

    def __init__(self, size: int) -> None:
        self._slot: Callable[[Hashable], list[T]] = lru_cache(size)(lambda _: [])

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        slot = self._slot(key)
        if not slot:
            slot.append(make())
        return slot[0]


def damaged(file: Path, how: str, row: int | None = None) -> InputError:
    cause = f"A file is damaged or cut short: {how}."
    return InputError("damaged-file", cause, COPY_AGAIN, Place(file, row))


def too_large(file: Path, what: str) -> InputError:
    cause = f"The file has more than the {what} that dgapp reads."
    return InputError("file-too-large", cause, "Save only what the analysis needs.", Place(file))


@contextmanager
def reading(file: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(
            "missing-file",
            "A file was not found.",
            "Check that it has not been moved or renamed, and choose it again.",
            Place(file),
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise damaged(file, "it cannot be unpacked") from None
    except OSError as error:
        raise InputError(
            "unreadable-file",
            f"A file could not be read: {error.strerror}.",
            "Check that it is a file that you may open, and close it in other programs.",
            Place(file),
        ) from None


def stamp(file: Path) -> Hashable:
    """Changes when the file does. It is for files too large, or too many, to compare."""
    with reading(file):
        status = file.stat()
    return file, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _unpacked(raw: BufferedIOBase) -> BufferedIOBase:
    packed = raw.read(2) == b"\x1f\x8b"
    raw.seek(0)
    return gzip.GzipFile(fileobj=raw) if packed else raw


def read_bytes(file: Path) -> bytes:
    """Unpacked, if it is a gzip file."""
    with reading(file), file.open("rb") as raw:
        if file.stat().st_size <= MAX_BYTES:
            content = _unpacked(raw).read(MAX_BYTES + 1)
            if len(content) <= MAX_BYTES:
                return content
    raise too_large(file, f"{MAX_BYTES // 10**6} MB")


def read_lines(file: Path, monitor: Monitor) -> Iterator[tuple[int, bytes]]:
    """The numbered lines that hold something, a few at a time, with progress."""
    with reading(file), file.open("rb") as raw:
        monitor.plan(file.stat().st_size)
        stream, number, done = _unpacked(raw), 0, 0
        while lines := stream.readlines(1_000_000):
            for line in lines:
                number += 1
                if not line.isspace():
                    yield number, line.removeprefix(b"\xef\xbb\xbf") if number == 1 else line
            monitor.advance(raw.tell() - done)
            done = raw.tell()


def decode(content: bytes) -> str | None:
    """The text of a file, or None if it holds something else."""
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup
    return None if text is None or "\0" in text else text
