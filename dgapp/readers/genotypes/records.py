"""What the readers of genetics files share."""

from collections.abc import Sequence
from pathlib import Path

from dgapp.core.notice import InputError, Place
from dgapp.readers.cells import Column
from dgapp.readers.files import too_large
from dgapp.readers.genotypes.variant import Variant

MAX_PEOPLE = 2_000_000


def check_people(file: Path, count: int) -> None:
    if count > MAX_PEOPLE:
        raise too_large(file, f"{MAX_PEOPLE:,} people")


def genotype_column(
    file: Path, variant: Variant, cells: list[str], rows: Sequence[int] | None = None
) -> Column:
    """Calls such as C/T or, if the variant has a counted allele, numbers from 0 to 2."""
    name = variant.place if variant.name == "." else variant.name
    return Column(name, cells, file, rows or [0] * len(cells), variant=variant)


def call(alleles: Sequence[str]) -> str:
    """Half a call is no call. A single allele, as on a man's X, counts twice, as in PLINK."""
    return "" if {"0", "."} & {*alleles} else f"{alleles[0]}/{alleles[-1]}"


def text(field: bytes) -> str:
    return field.decode(errors="replace")


def wrong_kind(file: Path, kind: str, why: str) -> InputError:
    cause = f"The file is not {kind}: {why}."
    return InputError("not-genotypes", cause, "Check that it is the right file.", Place(file))
