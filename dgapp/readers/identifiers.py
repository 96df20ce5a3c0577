"""Participant IDs: which column holds them, and when two of them are one person."""

import re
from collections.abc import Sequence

from dgapp.readers.cells import fold

# In order of preference. "ID" comes late because ADNI's tables use it for the record.
_NAMES = (
    "rid",
    "ptid",
    "participant(id)?",
    "sub(j|ject)?(id)?",
    "(patient|person|individual)(id)?",
    "iid|eid",
    r"[lr]haparc\w*|measure(volume|mean|std|nvoxels|areamm2)",  # FreeSurfer's corner cell
    "id",
    "sample(id)?",
)
_BOOKKEEPING = re.compile(r"fid|rownames|unnamed\d+|column\d+|index|imageuid|loniuid")


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name))


def recognise_id(names: Sequence[str]) -> int | None:
    """The position of the column whose name says that it holds participant IDs."""
    plain = [_letters(name) for name in names]
    for pattern in map(re.compile, _NAMES):
        for position, name in enumerate(plain):
            if pattern.fullmatch(name):
                return position
    return None


def is_identifier(name: str) -> bool:
    """Whether a column of this name numbers people or rows, and so measures nothing."""
    return recognise_id([name]) is not None or _BOOKKEEPING.fullmatch(_letters(name)) is not None


def loose(identifier: str) -> str:
    """What is left of an ID after the changes that spreadsheets and typists make to it."""
    return re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", fold(identifier))


def natural_order(identifier: str) -> tuple[str, str]:
    """Sorts s2 before s10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(30), loose(identifier)), identifier
