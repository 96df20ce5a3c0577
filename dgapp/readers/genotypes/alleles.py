"""Count the copies of one allele."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.notice import InputError, Notice, listing
from dgapp.core.provenance import AlleleCounts
from dgapp.core.sources import Coding
from dgapp.readers.cells import Column
from dgapp.readers.genotypes.hardy_weinberg import hardy_weinberg_p
from dgapp.readers.genotypes.variant import APOE_E4, COMPLEMENT, KNOWN, Variant
from dgapp.readers.numbers import read_numbers

E4 = "ε4"


@dataclass(frozen=True)
class Allele:
    name: str
    choices: tuple[str, ...]
    notices: tuple[Notice, ...] = ()


def choose_allele(variant: Variant, columns: Sequence[Column], stated: str | None) -> Allele:
    """The stated one, or else ε4, C for rs429358, and otherwise the minor one."""
    totals = _totals(variant, columns)
    choices = tuple(sorted(totals, key=lambda allele: (-totals[allele], allele)))
    apoe = any(allele.startswith("ε") for allele in choices)
    if len(choices) > max(2, len(variant.alleles)) and not apoe:
        raise InputError(
            "too-many-alleles",
            f"{variant.name} has the alleles {listing(sorted(choices))}, where two are expected. "
            "Its calls may come from different strands.",
            "Write all its calls on one strand.",
            columns[0].place(),
        )
    notices = []
    if apoe:
        choices = tuple(sorted({*choices, "ε2", "ε3", E4}))
        name = re.sub(r"^(APOE)?[EΕ]?", "ε", stated.upper()) if stated else E4
    elif stated:
        name = next((each for each in choices if each.upper() == stated.upper()), stated.upper())
    elif variant.rsid == APOE_E4 and {*choices} <= {*"ACGT"}:
        name = "G" if {*choices} <= {"A", "G"} else "C"
        choices += (name,) * (choices in (("T",), ("A",)))  # nobody has it
    else:
        name = choices[min(1, len(choices) - 1)]
        if variant.rsid == APOE_E4:
            cause = (
                f"The file does not call rs429358's alleles C and T. The rarer, {name}, is counted."
            )
            notices.append(Notice("assumed-allele", "warning", cause, "Check that it is C."))
    if variant.rsid == APOE_E4 and name == "G" and name in choices:
        cause = "rs429358 is given on the reverse strand, where its C allele reads G."
        notices.append(Notice("reverse-strand", "info", cause))

    if variant.rsid and variant.rsid not in variant.name.lower():
        cause = f"The file does not name {variant.rsid}. It was recognised at {variant.place}."
        notices.append(Notice("by-position", "info", cause))
    if name not in choices:
        if not any(each.startswith("not ") for each in choices) or not name.isalpha():
            raise InputError(
                "unknown-allele",
                f"{variant.name} has no allele {name}: its alleles are {listing(choices)}.",
                "Choose the one to count.",
                columns[0].place(),
            )
        cause = f"The file names only one allele of {variant.name}. {name} was taken as the other."
        notices.append(Notice("assumed-allele", "warning", cause, "Check its frequency."))
    return Allele(name, choices, tuple(notices))


def _totals(variant: Variant, columns: Sequence[Column]) -> dict[str, float]:
    found: dict[str, float]
    totals = dict.fromkeys({*variant.alleles} - {"0", "."}, 0.0)
    for column in columns:
        if column.variant and (counted := column.variant.counted):
            values = copies(column, counted)
            found = {counted: np.nansum(values), _other(column.variant): np.nansum(2 - values)}
        else:
            found = dict(Counter(a for cell in column.cells if cell for a in cell.split("/")))
        for allele, count in found.items():
            totals[allele] = totals.get(allele, 0) + count
    if not totals:
        cause = f"Nobody has a genotype for {variant.name}."
        raise InputError("constant-target", cause, "Choose another.", columns[0].place())
    return totals


def _other(variant: Variant) -> str:
    """PLINK's .raw file names only the allele that it counts."""
    known = KNOWN[variant.rsid][0] if variant.rsid in KNOWN else ()
    for pair in (variant.alleles, known, [allele.translate(COMPLEMENT) for allele in known]):
        if len(pair) == 2 and variant.counted in pair:
            return next(allele for allele in pair if allele != variant.counted)
    return f"not {variant.counted}"


def copies(column: Column, allele: str) -> Floats:
    if not (column.variant and column.variant.counted):
        count = {cell: cell.split("/").count(allele) for cell in set(column.cells) if cell}
        return np.array([count.get(cell, np.nan) for cell in column.cells], dtype=float)
    values = read_numbers(column)
    if (odd := np.flatnonzero((values < 0) | (values > 2))).size:
        raise InputError(
            "not-an-allele-count",
            "A column of allele counts holds a value outside 0 to 2.",
            "If it means unknown, list it among the values that count as missing.",
            column.place(odd[0]),
        )
    return values if allele == column.variant.counted else 2 - values


def _called(values: Floats) -> Floats:
    """A dosage counts as the nearest number of copies."""
    return np.floor(values + 0.5)


def coded(values: Floats, coding: Coding) -> Floats:
    if coding == "additive":
        return values
    fewest = 1 if coding == "dominant" else 2
    return np.where(np.isnan(values), np.nan, _called(values) >= fewest)


def allele_counts(group: str, values: Floats, autosomal: bool) -> AlleleCounts:
    known = values[~np.isnan(values)]
    counts = tuple(np.bincount(_called(known).astype(int), minlength=3).tolist())
    return AlleleCounts(
        group,
        counts,
        len(values) - len(known),
        known.mean() / 2 if known.size else np.nan,
        hardy_weinberg_p(*counts) if autosomal and known.size else np.nan,
    )
