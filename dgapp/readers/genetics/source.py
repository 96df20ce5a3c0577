"""What the reader of every format offers, and what those readers share."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from dgapp.core.arrays import Ints
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, Place
from dgapp.readers.sheets.numbers import parse
from dgapp.readers.sheets.sheet import Sheet
from dgapp.readers.spelling import MISSING
from dgapp.readers.study_files import DataFile
from dgapp.readers.variant import Search

T = TypeVar("T")
Copies = NDArray[np.float32]  # variants by people, with NaN for a missing call
# A variant as its file spells it. `row` says where in the file it is, and `counted` lists any
# further alleles with commas, as a VCF's ALT does.
Site = tuple[int, str, str, int, str, str]
_LISTED_AT_ONCE = 50_000  # variants
_DECODED_AT_ONCE = 1_000_000  # genotypes, enough to be worth handing to another thread


class Sites(NamedTuple):
    """Many variants, with a column for each part of a `Site`."""

    row: Ints
    name: NDArray[np.object_]
    chromosome: NDArray[np.object_]
    position: Ints
    counted: NDArray[np.object_]
    other: NDArray[np.object_]

    @classmethod
    def of(cls, sites: Iterable[Site]) -> Self:
        cells = np.fromiter(chain.from_iterable(sites), object).reshape(-1, len(cls._fields))
        row, name, chromosome, position, *alleles = cells.T
        return cls(row.astype(np.intp), name, chromosome, position.astype(np.intp), *alleles)

    def each(self) -> Iterator[Site]:
        return zip(*(column.tolist() for column in self), strict=True)


class Genotypes(ABC):
    """A file's people and variants. With a `search` it lists only those that are looked for."""

    people: Sheet  # with a row for each, in the order of `copies`
    holds_counts = False  # of an allele, in place of calls
    lists_alleles = True  # if not, a third allele is taken for a sign of mixed strands
    counted_comes_first = True  # in a variant's place, such as 19:45411941:C:T

    def __init__(self, file: DataFile, search: Search | None, monitor: Monitor) -> None:
        self.file, self.search, self.monitor = file, search, monitor
        self.remarks = defaultdict[Notice, set[int]](set)  # on the rows that `copies` has read

    @abstractmethod
    def sites(self) -> Iterator[Site]:
        """Yield the variants in the order of their rows."""

    def batches(self) -> Iterator[Sites]:
        """Yield the same many at a time, where there is no search."""
        return map(Sites.of, in_batches(self.sites(), _LISTED_AT_ONCE))

    @abstractmethod
    def copies(self, rows: Sequence[int], alleles: Sequence[str]) -> Iterator[Copies]:
        """Yield the copies of an allele of each row, for a few rows at a time.

        The rows must be in order. The allele must be the counted one, unless the variant has more
        than two. The caller may change what it gets.
        """

    @property
    def ids(self) -> list[str]:
        return self.people.columns[0].cells

    @property
    def step(self) -> int:
        """How many variants to decode at once."""
        return max(1, _DECODED_AT_ONCE // len(self.people))

    def sought(self, sites: Iterable[Site]) -> Iterator[Site]:
        """Return the sites that the search may mean, or all if there is none."""
        search = self.search
        return (s for s in sites if search.may_mean(s[1], s[3])) if search else iter(sites)

    def counts(self, number: int, cells: Sequence[str]) -> Copies:
        """Return a line's counts of an allele, which may be dosages."""
        codes = self.file.missing
        try:
            values = np.array(["nan" if c == "NA" else c for c in cells], np.float32)
        except ValueError:
            numbers = (np.nan if c.lower() in MISSING or c in codes else parse(c) for c in cells)
            values = np.array([-1 if each is None else each for each in numbers], np.float32)
        for code in codes:
            values[values == parse(code)] = np.nan
        if ((values < 0) | (values > 2)).any():
            cause = "A line of allele counts holds a value outside 0 to 2."
            remedy = "If it means unknown, list it among the values that count as missing."
            raise InputError("not-an-allele-count", cause, remedy, Place(self.file.path, number))
        return values


def allele_name(text: str) -> str:
    """Return an allele in capitals, or nothing for one that is unknown or under a deletion (*)."""
    return "" if text in ("0", ".", "?", "N", "n", "*") else text.upper()


def call_copies(call: Sequence[str], allele: str) -> float:
    """Return the copies of an allele in a call, whose alleles are as `allele_name` gives them.

    Half a call is no call. A single allele, as on a man's X, counts twice, as in PLINK.
    """
    return 2 * call.count(allele) / len(call) if all(call) else np.nan


def in_batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
