"""Turn a file's bytes into text, and say which encoding that took."""

import codecs
import locale
import logging
from pathlib import Path

from dgapp.core.encodings import WESTERN, encoding_label
from dgapp.core.notice import InputError, Notice, Place
from dgapp.core.provenance import CodePage

# It warns of undecodable characters in an empty file, which has a message of its own here.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())

# Latin-1 reads any bytes, so UnicodeDammit never gets past it to a detector or to a declaration in
# the text. It counts as Windows-1252, in which Python leaves five bytes undefined.
_ANY_BYTES = "iso8859-1"


def decode(
    file: Path, content: bytes, stated: str | None = None
) -> tuple[str | None, CodePage | None]:
    """Return the text, or None if the file is binary, and its code page, or None for Unicode.

    A byte-order mark or valid UTF-8 comes before any code page, even a stated one.
    """
    if _is_plain(content, stated):
        return content.decode(), None
    from bs4 import UnicodeDammit  # slow to import

    if stated is None:
        # On Windows this is the ANSI code page that Excel saves in, even in Python's UTF-8 mode.
        encodings = ["utf-8", locale.getencoding(), WESTERN]
    else:
        encodings = [stated] if stated.startswith("utf") else ["utf-8", stated]
    decoded = UnicodeDammit(content, user_encodings=[*encodings, _ANY_BYTES])
    text, used = decoded.unicode_markup, codecs.lookup(decoded.original_encoding or "utf-8").name
    if text is None or "\0" in text:
        return None, None
    if used.startswith("utf"):
        return text, None
    if used == _ANY_BYTES and stated != _ANY_BYTES:
        used = WESTERN
    if stated and used != stated:
        cause = f"The file is not text in the encoding stated for it, {encoding_label(stated)}."
        remedy = "Choose another encoding, or save the file from Excel as “CSV UTF-8”."
        raise InputError("wrong-encoding", cause, remedy, Place(file))
    return text, CodePage(file, used, stated is not None)


def as_utf8(file: Path, content: bytes, stated: str | None) -> tuple[bytes | None, CodePage | None]:
    """Return what `decode` does, in UTF-8. Most tables then need no copy."""
    if _is_plain(content, stated):
        return content, None
    text, page = decode(file, content, stated)
    return None if text is None else text.encode(), page


def _is_plain(content: bytes, stated: str | None) -> bool:
    return stated is None and content.isascii() and b"\0" not in content


def code_page_notice(page: CodePage) -> Notice:
    name, place = encoding_label(page.encoding), Place(page.file)
    if page.stated:
        return Notice("encoding", "info", f"Read a file's text as {name}.", place=place)
    return Notice(
        "assumed-encoding",
        "warning",
        f"A data file was not in Unicode, and its text encoding was assumed to be {name}.",
        f"Check its names and labels, and state its encoding: “{page.encoding}” if they are right.",
        place,
    )
