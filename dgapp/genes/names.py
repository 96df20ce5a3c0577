"""The names of human genes: HGNC's, and a short table of clinical ones."""

import csv
import gzip
import re
from collections.abc import Iterable
from functools import cache, cached_property

from dgapp.core.resources import RESOURCES

FOLDER = RESOURCES / "genes"
# UniProt's own pattern.
ACCESSION = re.compile(
    r"(?<![A-Za-z0-9])(?:[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?![A-Za-z0-9])"
)
_GREEK = {"alpha": "a", "beta": "b", "gamma": "g", "α": "a", "β": "b", "ß": "b", "γ": "g"}
_ANY_GREEK, _PUNCTUATION = re.compile("|".join(_GREEK)), re.compile(r"[^\w\n]|_")


def plain(name: str) -> str:
    """Return a name in lower case, without punctuation, and with IL-1β spelt as il1b."""
    return _PUNCTUATION.sub("", _ANY_GREEK.sub(lambda found: _GREEK[found[0]], name.lower()))


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the gene of each name, or an empty string if several genes have it."""
    genes: dict[str, str] = {}
    for name, gene in pairs:
        genes[name] = gene if genes.get(name, gene) == gene else ""
    genes.pop("", None)
    return genes


class Names:
    """Each table is made when it is first needed."""

    def __init__(self) -> None:
        text = gzip.decompress((FOLDER / "hgnc_genes.tsv.gz").read_bytes()).decode()
        self._rows = [line.split("\t") for line in text.splitlines()[1:]]
        self.symbols = {row[0] for row in self._rows}
        self._proteins = [row for row in self._rows if row[4]]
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
        return _unique((each, row[0]) for row in self._proteins for each in row[4].split("|"))

    @cached_property
    def by_symbol(self) -> dict[str, str]:
        return self._by_plain_name(self._rows, 0)

    @cached_property
    def by_full_name(self) -> dict[str, str]:
        return self._by_plain_name(self._proteins, 1)

    @cached_property
    def by_alias(self) -> dict[str, str]:
        """Aliases and previous symbols, of genes that have a protein."""
        return self._by_plain_name(self._proteins, 2, 3)

    @staticmethod
    def _by_plain_name(rows: list[list[str]], *columns: int) -> dict[str, str]:
        pairs = [(name, row[0]) for row in rows for j in columns for name in row[j].split("|")]
        names = plain("\n".join(name for name, _ in pairs)).split("\n")
        return _unique(zip(names, (gene for _, gene in pairs), strict=True))

    def approved(self, symbol: str) -> str:
        """Return the approved symbol of one that may be out of date or in another case, or ""."""
        if symbol in self.symbols:
            return symbol
        return self.by_symbol.get(plain(symbol)) or self.by_alias.get(plain(symbol), "")


gene_names = cache(Names)
