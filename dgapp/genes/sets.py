"""Gene sets, and those that a panel of measured genes can test."""

import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dgapp.genes.names import FOLDER, gene_names

FEWEST_MEASURED = 5
MUCH_THE_SAME = 0.75  # the share of two sets' measured genes that both have
_ONTOLOGIES = ("go_bp", "go_mf", "go_cc")
_CODE = re.compile(r"GO:\d+|R-[A-Z]{3}-\d+|(hsa|WP|KEGG:|REAC:R-HSA-)\d+")


class GeneSet(NamedTuple):
    name: str
    code: str  # such as GO:0006956, or empty
    genes: Sequence[str]


class MeasuredSet(NamedTuple):
    name: str
    code: str
    members: list[int]  # among the measured genes
    also: list[str]  # the names of the sets that were folded into it


def parse_sets(lines: Iterable[str]) -> Iterator[GeneSet]:
    """Yield the sets of a GMT file. Either of a line's first two cells may be the set's code."""
    for line in lines:
        name, second, *genes = (*line.split("\t"), "")
        if _CODE.fullmatch(name) and second.strip() and not second.startswith("http"):
            name, second = second, name
        if genes := [*filter(None, map(str.strip, genes))]:
            yield GeneSet(name.strip(), second if _CODE.fullmatch(second) else "", genes)


def gene_ontology() -> Iterator[GeneSet]:
    for name in _ONTOLOGIES:
        text = gzip.decompress((FOLDER / f"{name}.gmt.gz").read_bytes()).decode()
        yield from parse_sets(text.splitlines())


@lru_cache(maxsize=1)
def ontology_among(genes: tuple[str, ...]) -> list[MeasuredSet]:
    return measured_sets(gene_ontology(), genes)


def measured_sets(sets: Iterable[GeneSet], genes: Sequence[str]) -> list[MeasuredSet]:
    """Return the sets that have enough of these genes, with much the same ones folded together.

    Of those, the one that the panel covers best stands for the others: it names them most exactly.
    """
    numbers, names = {gene: number for number, gene in enumerate(genes)}, gene_names()
    seen, found = set(names.symbols), []
    for each in sets:
        if not seen.issuperset(each.genes):  # it has symbols that may be out of date
            approved = {symbol: names.approved(symbol) for symbol in set(each.genes) - seen}
            numbers |= {old: numbers[new] for old, new in approved.items() if new in numbers}
            seen.update(approved)
        members = sorted(set(map(numbers.__getitem__, filter(numbers.__contains__, each.genes))))
        if len(members) >= FEWEST_MEASURED:
            found.append((members, each))
    found.sort(key=lambda pair: (len(pair[1].genes) / len(pair[0]), -len(pair[0]), pair[1].name))
    kept: list[MeasuredSet] = []
    has, sizes = np.zeros((len(genes), len(found)), np.uint8), np.zeros(len(found))
    for members, each in found:
        shared = has[members, : len(kept)].sum(axis=0, dtype=np.int32)
        alike = shared / (sizes[: len(kept)] + len(members) - shared)
        if alike.max(initial=0) >= MUCH_THE_SAME:
            kept[int(alike.argmax())].also.append(each.name)
        else:
            has[members, len(kept)], sizes[len(kept)] = 1, len(members)
            kept.append(MeasuredSet(each.name, each.code, members, []))
    return kept
