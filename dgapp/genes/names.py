"""The names of human genes: HGNC's, and a short table of clinical ones."""

import csv
import gzip
import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from dgapp.core.resources import RESOURCES

FOLDER = RESOURCES / "genes"
# Each line under the header begins: symbol, full name, aliases, previous symbols, accessions.
_SYMBOL, _PROTEIN = re.compile(r"\n([^\t]+)"), re.compile("\n" + r"([^\t]*+)\t" * 4 + r"([^\t]+)")
# UniProt's own pattern.
ACCESSION = re.compile(
    r"(?<![A-Za-z0-9])(?:[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?![A-Za-z0-9])"
)
_GREEK = {"alpha": "a", "beta": "b", "gamma": "g", "α": "a", "β": "b", "ß": "b", "γ": "g"}
_ANY_GREEK, _PUNCTUATION = re.compile("|".join(_GREEK)), re.compile(r"[^\w\n]|_")


def plain(name: str) -> str:
    """Return a name in lower case, without punctuation, and with IL-1β spelt as il1b."""
    return _PUNCTUATION.sub("", _ANY_GREEK.sub(lambda found: _GREEK[found[0]], name.lower()))


def _genes_by_name(
    genes: Sequence[str], lines: str, spell: Callable[[str], str] = plain
) -> dict[str, str]:
    """Return the gene of each name, or an empty string if several genes have it.

    Each gene has one of the `lines`, with | between its names.
    """
    owners = np.repeat(np.array(genes, object), [own.count("|") + 1 for own in lines.split("\n")])
    found: dict[str, str] = {}
    for name, gene in zip(spell(lines.replace("|", "\n")).split("\n"), owners, strict=True):
        if found.setdefault(name, gene) != gene:
            found[name] = ""
    found.pop("", None)
    return found


class Names:
    """Each table is made when it is first needed."""

    def __init__(self) -> None:
        text = gzip.decompress((FOLDER / "hgnc_genes.tsv.gz").read_bytes()).decode()
        self._symbols = _SYMBOL.findall(text)
        self.symbols = set(self._symbols)
        self._proteins, *others = zip(*_PROTEIN.findall(text), strict=True)
        # A line for each protein, which takes far less memory than a string for each.
        self._full_names, self._aliases, self._previous, self._accessions = map("\n".join, others)
        with (FOLDER / "clinical_names.csv").open(encoding="utf-8") as table:
            _, *clinical = csv.reader(table)
        self._clinical_genes = [gene for _, gene in clinical]
        self._clinical = re.compile("|".join(f"(?P<g{k}>{p})" for k, (p, _) in enumerate(clinical)))

    def clinical(self, name: str) -> str | None:
        """Return the gene of a `plain` name, or "" if it is known not to be one protein's."""
        found = self._clinical.fullmatch(name)
        return self._clinical_genes[int(found.lastgroup[1:])] if found and found.lastgroup else None

    @cached_property
    def by_accession(self) -> dict[str, str]:
        return _genes_by_name(self._proteins, self._accessions, str)

    @cached_property
    def by_symbol(self) -> dict[str, str]:
        return _genes_by_name(self._symbols, "\n".join(self._symbols))

    @cached_property
    def by_full_name(self) -> dict[str, str]:
        return _genes_by_name(self._proteins, self._full_names)

    @cached_property
    def by_alias(self) -> dict[str, str]:
        """Aliases and previous symbols, of genes that have a protein."""
        return _genes_by_name(2 * self._proteins, f"{self._aliases}\n{self._previous}")

    def approved(self, symbol: str) -> str:
        """Return the approved symbol of one that may be out of date or in another case, or ""."""
        if symbol in self.symbols:
            return symbol
        return self.by_symbol.get(plain(symbol)) or self.by_alias.get(plain(symbol), "")


gene_names = cache(Names)
