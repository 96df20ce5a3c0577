"""The list of conventions. To add one, subclass `Convention` in a file here, and name it below."""

from dgapp.readers.conventions.adni import Adni
from dgapp.readers.conventions.convention import Convention
from dgapp.readers.conventions.olink import Olink
from dgapp.readers.conventions.plink import PlinkPedigree
from dgapp.readers.sheets.sheet import Sheet

CONVENTIONS: list[Convention] = [Olink(), PlinkPedigree(), Adni()]


def conventions_of(sheet: Sheet) -> list[Convention]:
    """Return those that the sheet follows. Olink's data on ADNI's participants follow two."""
    return [convention for convention in CONVENTIONS if convention.recognises(sheet)]
