"""The text encodings that a study may state, and what users know them as."""

import codecs
import re
from contextlib import suppress

WESTERN = "cp1252"

# The code pages that Excel saves text in, under the names that Python gives them.
CODE_PAGES = {
    WESTERN: "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "gbk": "Chinese, simplified (GBK)",
    "cp950": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "mac-roman": "Western European (Mac)",
}

# Python has other codecs, which are not for text (base64), differ between computers (mbcs), or
# cannot be told from UTF-8 (ISO-2022).
_FOR_TABLES = re.compile(r"utf-(8|16|32)|cp\d|iso8859|mac-|koi8|tis|gb|big5|euc|shift|johab|ascii")


def standard_name(encoding: str) -> str:
    """Return Python's own name for an encoding, or raise ValueError if dgapp does not read it."""
    with suppress(LookupError, ValueError):
        if _FOR_TABLES.match(name := codecs.lookup(encoding).name):
            return name
    raise ValueError(
        f"“{encoding}” is not an encoding that dgapp reads. Use a name such as utf-8, "
        "windows-1252, windows-1250, windows-1251, gbk, cp932 or cp949"
    )


def encoding_label(name: str) -> str:
    return CODE_PAGES.get(name, name)
