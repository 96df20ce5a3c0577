"""PLINK's binary set, its text set and its table of allele counts."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dgapp.core.monitor import Monitor
from dgapp.readers.cells import Column
from dgapp.readers.files import damaged, read_lines, reading, too_large
from dgapp.readers.genotypes.records import call, check_people, genotype_column, text, wrong_kind
from dgapp.readers.genotypes.variant import (
    FIRST_VARIANTS,
    Query,
    Variant,
    chromosome_name,
    variant_named,
)

MAX_VARIANTS = 100_000_000
MAX_RAW_COLUMNS = 10_000_000
_MAGIC = b"\x6c\x1b\x01"
_POSITION = re.compile(rb"-?\d{1,18}(\.\d+)?(e\+?\d\d?)?")  # R writes 100000 as 1e+05
_PEDIGREE = 6  # family, person, father, mother, sex, phenotype


def read_bed(file: Path, query: Query, monitor: Monitor) -> list[Column]:
    bed, bim, fam = (file.with_suffix(suffix) for suffix in (".bed", ".bim", ".fam"))
    with reading(bed), bed.open("rb") as stream:
        if stream.read(3) != _MAGIC:
            why = "it does not begin as those do that PLINK 1.9 or 2 writes with --make-bed"
            raise wrong_kind(bed, "a PLINK .bed file", why)
        people = []
        for number, fields in _records(fam, monitor, [_PEDIGREE]):
            people.append((number, fields[:2]))
            check_people(fam, len(people))
        width, size = (len(people) + 3) // 4, bed.stat().st_size - len(_MAGIC)
        if size > MAX_VARIANTS * width:
            raise too_large(bed, f"{MAX_VARIANTS:,} variants")
        found, count = _variants(bim, query, monitor, (6,))
        if size != count * width:
            raise damaged(
                bed, f"its size does not fit {len(people):,} people and {count:,} variants"
            )
        columns = []
        for index, variant in found:
            stream.seek(len(_MAGIC) + index * width)
            packed = np.frombuffer(stream.read(width), dtype=np.uint8)
            # Four people to a byte, the first in its lowest two bits.
            codes = (packed[:, None] >> np.array([0, 2, 4, 6]) & 3).ravel()[: len(people)]
            first, second = variant.alleles
            calls = [call([first]), "", call([first, second]), call([second])]
            columns.append(genotype_column(bed, variant, [calls[code] for code in codes]))
    return _people(fam, people) + columns


def read_ped(file: Path, query: Query, monitor: Monitor) -> list[Column]:
    ped = file.with_suffix(".ped")
    found, count = _variants(file.with_suffix(".map"), query, monitor, (3, 4))
    people, cells = [], []
    for number, fields in _records(ped, monitor, [_PEDIGREE + 2 * count, _PEDIGREE + count]):
        genotypes = fields[_PEDIGREE:]
        pairs: list[Sequence[str]]
        if len(genotypes) == count:  # CT, and not C T
            pairs = [text(genotypes[i]) for i, _ in found]
        else:
            pairs = [[text(allele) for allele in genotypes[2 * i : 2 * i + 2]] for i, _ in found]
        if any(len(pair) != 2 for pair in pairs):
            raise damaged(ped, "a line does not have two alleles for each variant", number)
        people.append((number, fields[:2]))
        check_people(ped, len(people))
        cells.append([call(pair) for pair in pairs])
    rows = [number for number, _ in people]
    return _people(ped, people) + [
        genotype_column(ped, variant, [row[j] for row in cells], rows)
        for j, (_, variant) in enumerate(found)
    ]


def read_raw(file: Path, query: Query, monitor: Monitor) -> list[Column]:
    header = text(next((line for _, line in read_lines(file, monitor)), b""))
    if "IID" not in header.split(maxsplit=2)[:2]:
        raise wrong_kind(file, "a PLINK .raw file", "it does not begin with FID and IID")
    names = header.split(maxsplit=MAX_RAW_COLUMNS)
    if len(names) > MAX_RAW_COLUMNS:
        raise too_large(file, f"{MAX_RAW_COLUMNS:,} columns")
    found = []
    for j, name in enumerate(names):
        variant = variant_named(name, has_allele=True) if query.clue.search(name.encode()) else None
        # The _HET columns of --recode AD count no allele.
        if variant and variant.counted and (query.matches(variant) or query.text == name):
            found.append((j, variant))
            if len(found) == FIRST_VARIANTS:
                break
    people, cells = [], []
    for number, fields in _records(file, monitor, [len(names)]):
        people.append((number, [fields[0], fields[names.index("IID")]]))
        check_people(file, len(people) - 1)
        cells.append([text(fields[j]) for j, _ in found])
    if len(people) < 2:
        raise damaged(file, "it has no people in it")
    rows = [number for number, _ in people[1:]]
    return _people(file, people[1:]) + [
        genotype_column(file, variant, [row[j] for row in cells[1:]], rows)
        for j, (_, variant) in enumerate(found)
    ]


def _records(
    file: Path, monitor: Monitor, widths: Sequence[int]
) -> Iterator[tuple[int, list[bytes]]]:
    """Lines that all have the same one of these numbers of fields."""
    number, most = 0, max(widths)
    for number, line in read_lines(file, monitor):
        fields = line.split(None, most)
        if len(fields) not in widths:
            count = f"over {most:,}" if len(fields) > most else f"{len(fields):,}"
            raise damaged(file, f"a line has {count} fields, and not {widths[0]:,}", number)
        widths = [len(fields)]
        yield number, fields
    if not number:
        raise damaged(file, "it is empty")


def _variants(
    file: Path, query: Query, monitor: Monitor, widths: Sequence[int]
) -> tuple[list[tuple[int, Variant]], int]:
    """Those that match in a .bim or .map file, with their positions in it, and the count of all."""
    found: list[tuple[int, Variant]] = []
    count = 0
    for number, fields in _records(file, monitor, widths):
        alleles = fields[4:]
        position = fields[-1 - len(alleles)]
        if len(found) < FIRST_VARIANTS and (
            b"e" in position or query.clue.search(fields[1] + b" " + position)
        ):
            if not _POSITION.fullmatch(position):
                raise damaged(file, "a variant's position is not a number", number)
            chromosome = chromosome_name(text(fields[0]))
            variant = Variant(
                text(fields[1]), chromosome, int(float(position)), (*map(text, alleles),)
            )
            if query.matches(variant):
                found.append((count, variant))
        count += 1
    return found, count


def _people(file: Path, records: list[tuple[int, list[bytes]]]) -> list[Column]:
    rows = [number for number, _ in records]
    family, person = ([text(fields[j]) for _, fields in records] for j in range(2))
    both = [f"{first}_{second}" for first, second in zip(family, person, strict=True)]
    ids = {"IID": person, "FID": family, "FID_IID": both}
    return [Column(name, cells, file, rows, aside="an identifier") for name, cells in ids.items()]
