"""VCF files, plain or gzipped."""

import re
from dataclasses import replace
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place
from dgapp.readers.files import MAX_PEOPLE, check_count, damaged, read_lines
from dgapp.readers.genotypes.records import call, decode_ids, genotype_column, text, wrong_kind
from dgapp.readers.sheets.identifiers import PTID
from dgapp.readers.sheets.sheet import Column, Sheet
from dgapp.readers.variant import FIRST_VARIANTS, Query, Variant, chromosome_name

_FIXED = 9  # CHROM POS ID REF ALT QUAL FILTER INFO FORMAT
_POSITION = re.compile(r"[0-9]{1,18}")


def read_vcf(
    file: Path, query: Query, dosage: bool, encoding: str | None, monitor: Monitor
) -> Sheet:
    """Return the matching variants. Reading stops once the first one's position is passed."""
    lines = read_lines(file, monitor)
    header = next((line for _, line in lines if not line.startswith(b"##")), b"")
    if not header.startswith(b"#CHROM"):
        raise wrong_kind(file, "a whole VCF file", "it has no #CHROM line of column names")
    check_count(file, header.count(b"\t") + 1 - _FIXED, MAX_PEOPLE, "people")
    samples = header.rstrip().split(b"\t")[_FIXED:]
    if not samples:
        raise wrong_kind(file, "a VCF file of genotypes", "it has no samples")

    columns: list[Column] = []
    place, number, line = None, 0, header
    for number, line in lines:
        start = line.split(b"\t", 3)[:3]
        if (place and start[:2] != place) or len(columns) == FIRST_VARIANTS:
            break
        if query.clue.search(b" ".join(start[1:])):
            fields = _fields(file, number, line, len(samples))
            alleles = tuple(f"{fields[3]},{fields[4]}".upper().split(","))
            variant = Variant(fields[2], chromosome_name(fields[0]), int(fields[1]), alleles)
            if query.matches(variant):
                columns.append(_column(file, number, variant, fields, dosage))
                # A variant that was only recognised by its position may have a namesake further on.
                guessed = query.text.lower() == variant.rsid not in variant.name.lower()
                place = start[:2] if query.text and not guessed else None
    else:
        if number:  # a variant may be absent because the file was cut short
            _fields(file, number, line, len(samples))
    names, pages = decode_ids(file, samples, encoding)
    ids = Column("IID", _without_family(names), file, [0] * len(names))
    return Sheet(file, [ids, *columns], code_pages=pages)


def _fields(file: Path, number: int, line: bytes, samples: int) -> list[str]:
    fields = text(line).rstrip().split("\t", _FIXED + samples)
    # With no end of line, only a last entry as long as any other is known to be whole.
    whole = line.endswith(b"\n") or len(fields[-1]) >= max(map(len, fields[_FIXED:]), default=0)
    if len(fields) != _FIXED + samples or not _POSITION.fullmatch(fields[1]) or not whole:
        raise damaged(file, "a line does not have a whole entry for each sample", number)
    return fields


def _column(file: Path, number: int, variant: Variant, fields: list[str], dosage: bool) -> Column:
    keys = fields[8].split(":")
    entries = [dict(zip(keys, entry.split(":"), strict=False)) for entry in fields[_FIXED:]]
    calls = {}
    for genotype in {entry.get("GT", ".") for entry in entries}:
        indices = re.split("[/|]", genotype.lstrip("/|"))
        known = {str(i): allele for i, allele in enumerate(variant.alleles)} | {".": "."}
        if len(indices) > 2 or not known.keys() >= {*indices}:
            raise damaged(file, "a genotype is not two of the variant's alleles", number)
        calls[genotype] = call([known[index] for index in indices])

    if dosage or ("DS" in keys and not any(calls.values())):
        if "DS" not in keys or len(variant.alleles) != 2:
            cause = "The variant has no dosages (DS), or has more than two alleles."
            raise InputError("no-dosage", cause, "Use its calls.", Place(file, number))
        variant = replace(variant, counted=variant.alleles[1])
        cells = [entry.get("DS", "") for entry in entries]
    else:
        cells = [calls[entry.get("GT", ".")] for entry in entries]
    column = genotype_column(file, variant, cells, [number] * len(cells))
    if variant.counted:
        column = column.noting("dosages", "Used the VCF file's dosages (DS).")
    elif "DS" in keys:
        column = column.noting("has-dosages", "Used the VCF file's calls (GT), not its dosages.")
    if fields[6] not in ("PASS", ".", "GENOTYPED") and "PASS" not in fields[6].split(";"):
        cause = f"The VCF file marks {column.name} as failing a filter: {fields[6]}."
        remedy = "Check that its genotypes can be trusted."
        column = column.noting("vcf-filter", cause, "warning", remedy)
    return column


def _without_family(samples: list[str]) -> list[str]:
    """Return the samples' names without a redundant family ID.

    PLINK names a sample FID_IID, where the family is often 0 or the person over again.
    """
    for form in (r"(?P<id>.+)_(?P=id)", r"0_(?P<id>.+)", rf"\d+_(?P<id>{PTID.pattern})"):
        found = [re.fullmatch(form, sample, re.IGNORECASE) for sample in samples]
        if all(found):
            return [match["id"] for match in found if match]
    return samples
