"""Compare text that people have typed. The start page imports this, so it must not need NumPy."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# "None" is not here: as a diagnosis it means something.
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "#null!", ".", "-", "?"}
    | {"***", "---"}  # Bio-Plex's
    # A formula's errors, also as German, French, Spanish, Italian and Dutch spreadsheets say them:
    | {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#calc!", "#spill!", "err:502"}
    | {"#nv", "#wert!", "#zahl!", "#bezug!", "#valeur!", "#nombre!", "#nom?", "#n/d", "#valore!"}
    | {"#rif!", "#¡div/0!", "#¡valor!", "#¡num!", "#¡ref!", "#n/b", "#deel/0!", "#waarde!"}
)
# Words that say the same. REDCap's codes are among them, where they can mean nothing else.
UNKNOWN = re.compile(
    r"missing( .*)?|unknown|not (done|known|available|applicable|assessed|recorded|tested|measured)"
    r"|refused|don.?t know|no data|filtered|unk|nask|asku|navu|msk",
    re.IGNORECASE,
)
# For the `letters` of a heading, over the names of measures that are in rows.
NAMES_MEASURES = re.compile(
    r"((bio)?chemical|metabolite|compound|analyte|lipid|protein|region|feature)(name)?|name"
)
SUMMARY_ROW = re.compile(r"((grand )?totals?|sum|mean|average|median|sd|stdev):?")


def tidy(cell: str) -> str:
    """Return the text with its accents composed, and with single spaces between its words."""
    return " ".join(unicodedata.normalize("NFC", cell).split())


def are_tidy(cells: Iterable[str]) -> bool:
    """Return whether `tidy` would plainly change none of them, which is quick to see."""
    joined = "".join(cells)
    return joined.isascii() and joined.split() == [joined]


def fold(text: str) -> str:
    """Return a form that is the same whatever the letter case, character width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def fold_label(text: str) -> str:
    """Return a folded form that is also the same for 1 and 1.0, and for "AD" and "AD."."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", fold(text)).rstrip(".")


@lru_cache(2**16)  # every rule looks through the names of all the columns
def letters(name: str) -> str:
    """Return a column's name without letter case or punctuation."""
    return re.sub(r"[\W_]", "", fold(name))
