"""PLINK's binary set, its text set and its tables of allele counts."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place, counted
from dgapp.readers.files import MAX_PEOPLE, check_count, damaged, read_batches, read_lines, reading
from dgapp.readers.genetics.records import decode_ids, text, without_family, wrong_kind
from dgapp.readers.genetics.source import (
    Copies,
    Genotypes,
    Site,
    Sites,
    allele_name,
    call_copies,
    in_batches,
)
from dgapp.readers.sheets.sheet import Column, Sheet
from dgapp.readers.study_files import DataFile
from dgapp.readers.variant import Search, variant_named

T = TypeVar("T")

MAX_VARIANTS = 100_000_000
MAX_RAW_COLUMNS = 10_000_000
MAGIC = b"\x6c\x1b\x01"
PEDIGREE = 6  # family, person, father, mother, sex, phenotype
TRAW_FIELDS = 6  # chromosome, name, genetic and physical position, two alleles
_BIM = ("chromosome", "name", "centimorgans", "position", "first", "second")
_HELD_AT_ONCE = 100_000_000  # genotypes, from a file that has a line for each person
# The copies of the first allele that each byte of a .bed file gives its four people.
_BYTES = np.array([2, np.nan, 1, 0], np.float32)[np.arange(256)[:, None] >> [0, 2, 4, 6] & 3]
_Lines = Iterator[tuple[int, list[bytes]]]  # each line's number and fields
_Call = tuple[bytes, bytes]


class Bed(Genotypes):
    def __init__(self, file: DataFile, search: Search | None, monitor: Monitor) -> None:
        super().__init__(file, search, monitor)
        self._bed, self._bim, fam = map(file.path.with_suffix, (".bed", ".bim", ".fam"))
        with reading(self._bed), self._bed.open("rb") as stream:
            if stream.read(3) != MAGIC:
                why = "it lacks the header that PLINK 1.9 or 2 writes with --make-bed"
                raise wrong_kind(self._bed, "a PLINK .bed file", why)
        ids = {number: fields[:2] for number, fields in people_lines(fam, monitor, [PEDIGREE])}
        self.people = people_sheet(file.path, fam, ids, file.encoding)
        self._width = (len(ids) + 3) // 4
        self._held = (self._bed.stat().st_size - len(MAGIC)) / self._width
        check_count(self._bed, self._held, MAX_VARIANTS, "variants")

    def sites(self) -> Iterator[Site]:
        return chain.from_iterable(self.sought(sites.each()) for sites in self.batches())

    def batches(self) -> Iterator[Sites]:
        count = 0
        for sites in _listed(self._bim, self.monitor, [6]):
            count += len(sites.row)
            yield sites
        if count != self._held:
            how = f"its size does not fit {len(self.people):,} people and {count:,} variants"
            raise damaged(self._bed, how)

    def copies(self, rows: Sequence[int], alleles: Sequence[str]) -> Iterator[Copies]:
        wanted, width = np.array(rows, np.intp), self._width
        # Each read spans at most `step` variants, however far apart the wanted ones lie.
        runs = np.split(wanted, np.flatnonzero(np.diff(wanted // self.step)) + 1)
        self.monitor.plan(len(runs))
        with reading(self._bed), self._bed.open("rb") as stream:
            for run in runs if wanted.size else ():
                stream.seek(len(MAGIC) + int(run[0]) * width)
                packed = np.frombuffer(stream.read(int(run[-1] + 1 - run[0]) * width), np.uint8)
                own = packed.reshape(-1, width)[run - run[0]]
                self.monitor.advance()
                yield _BYTES.take(own, axis=0).reshape(len(run), -1)[:, : len(self.people)]


class Traw(Genotypes):
    """A transposed table of counts, whose people are named FID_IID."""

    holds_counts = True

    def __init__(self, file: DataFile, search: Search | None, monitor: Monitor) -> None:
        super().__init__(file, search, monitor)
        header = _first_line(file.path, monitor).split(None, MAX_PEOPLE + TRAW_FIELDS)
        if header[4:6] != [b"COUNTED", b"ALT"] or len(header) == TRAW_FIELDS:
            why = "it does not have COUNTED, ALT and people"
            raise wrong_kind(file.path, "a PLINK .traw file", why)
        check_count(file.path, len(header) - TRAW_FIELDS, MAX_PEOPLE, "people")
        self.people = traw_people(file.path, header, file.encoding)
        self._found: dict[int, bytes] = {}  # a search's lines, which spare it a second reading

    def sites(self) -> Iterator[Site]:
        number = 0
        for number, line in islice(read_lines(self.file.path, self.monitor), 1, None):
            fields = text(line).split(None, TRAW_FIELDS)
            if len(fields) <= TRAW_FIELDS or not fields[3].isdecimal() or len(fields[3]) > 18:
                raise damaged(self.file.path, "a line does not begin with a variant", number)
            if not self.search or self.search.may_mean(fields[1], int(fields[3])):
                if self.search:
                    self._found[number] = line
                yield number, fields[1], fields[0], int(fields[3]), fields[4], fields[5]
        if not number:
            raise damaged(self.file.path, "it has no variants in it")

    def copies(self, rows: Sequence[int], alleles: Sequence[str]) -> Iterator[Copies]:
        wanted = Counter(rows)
        lines = self._found.items() if self.search else read_lines(self.file.path, self.monitor)
        each = (self._copies(n, line) for n, line in lines for _ in range(wanted[n]))
        return map(np.array, in_batches(each, self.step))

    def _copies(self, number: int, line: bytes) -> Copies:
        cells = text(line).split(None, TRAW_FIELDS + len(self.people))[TRAW_FIELDS:]
        if len(cells) != len(self.people):
            raise damaged(self.file.path, "a line does not have a count for everyone", number)
        return self.counts(number, cells)


class _ByPerson(Genotypes, Generic[T]):
    """A file with a line for each person. It is read again for each slab of variants."""

    _sites: list[Site]

    @abstractmethod
    def _lines(self, rows: Sequence[int]) -> Iterator[tuple[int, list[bytes], list[T]]]:
        """Yield each line's number, its family and own ID, and its cells for these variants."""

    @abstractmethod
    def _copies(self, rows: Sequence[int], alleles: Sequence[str]) -> Iterator[Copies]:
        """Yield each person's copies."""

    def _first_reading(self, id_file: Path, rows: Sequence[int]) -> Iterator[list[T]]:
        """Yield each person's cells, and note the people and what a search will need again."""
        ids, self._found = {}, dict[int, dict[int, T]]()
        for number, person, cells in self._lines(rows):
            ids[number] = person
            if self.search:
                self._found[number] = dict(zip(rows, cells, strict=True))
            yield cells
        if not ids:
            raise damaged(id_file, "it has no people in it")
        self.people = people_sheet(self.file.path, id_file, ids, self.file.encoding)

    def _cells(self, rows: Sequence[int]) -> Iterator[tuple[int, list[T]]]:
        if self.search:
            return ((number, [own[j] for j in rows]) for number, own in self._found.items())
        return ((number, cells) for number, _, cells in self._lines(rows))

    def sites(self) -> Iterator[Site]:
        return iter(self._sites)

    def copies(self, rows: Sequence[int], alleles: Sequence[str]) -> Iterator[Copies]:
        size = max(1, _HELD_AT_ONCE // len(self.people))
        for own in (slice(start, start + size) for start in range(0, len(rows), size)):
            slab = np.empty((len(rows[own]), len(self.people)), np.float32)
            for person, values in enumerate(self._copies(rows[own], alleles[own])):
                slab[:, person] = values
            yield from np.split(slab, range(self.step, len(slab), self.step))


class Raw(_ByPerson[bytes]):
    holds_counts = True

    def __init__(self, file: DataFile, search: Search | None, monitor: Monitor) -> None:
        super().__init__(file, search, monitor)
        self._names = text(_first_line(file.path, monitor)).split(maxsplit=MAX_RAW_COLUMNS)
        if "IID" not in self._names[:2]:
            raise wrong_kind(file.path, "a PLINK .raw file", "it does not begin with FID and IID")
        check_count(file.path, len(self._names), MAX_RAW_COLUMNS, "columns")
        sites = (
            (j, v.name, v.chromosome, v.position, v.counted, "".join({*v.alleles} - {v.counted}))
            for j, name in enumerate(self._names)
            # The _HET columns of --recode AD count no allele.
            if (v := variant_named(name, has_allele=True)) and v.counted
        )
        self._sites = list(self.sought(sites))
        list(self._first_reading(file.path, [site[0] for site in self._sites if search]))

    def _lines(self, rows: Sequence[int]) -> Iterator[tuple[int, list[bytes], list[bytes]]]:
        own, widths = self._names.index("IID"), [len(self._names)]
        for number, fields in people_lines(self.file.path, self.monitor, widths, header_lines=1):
            yield number, [fields[0], fields[own]], [fields[j] for j in rows]

    def _copies(self, rows: Sequence[int], alleles: Sequence[str]) -> Iterator[Copies]:
        return (self.counts(number, [*map(text, cells)]) for number, cells in self._cells(rows))


class Ped(_ByPerson[_Call]):
    lists_alleles = False

    def __init__(self, file: DataFile, search: Search | None, monitor: Monitor) -> None:
        super().__init__(file, search, monitor)
        self._ped, self._count, sites = file.path.with_suffix(".ped"), 0, list[Site]()
        for own in _listed(file.path.with_suffix(".map"), monitor, [3, 4]):
            self._count += len(own.row)
            sites += self.sought(own.each())
        rows, seen = [site[0] for site in sites], [set[_Call]() for _ in sites]
        for calls in self._first_reading(self._ped, rows):
            any(map(set.add, seen, calls))
        if any({*call} == {b"0", b"1"} for own in seen for call in own):
            raise InputError(
                "recoded-alleles",
                "The alleles are 0 and 1, as after PLINK's --recode 01, but 0 usually means "
                "missing.",
                "Export it again with --make-bed, or with plain --recode.",
                Place(self._ped),
            )
        self._calls = {row: _named(frozenset(own)) for row, own in zip(rows, seen, strict=True)}
        self._sites = []
        for row, name, chromosome, position, *_ in sites:
            calls_made = (call for call in self._calls[row].values() if all(call))
            mixed_first = sorted(calls_made, key=lambda call: (call[0] == call[1], call))
            alleles = [*dict.fromkeys(allele for call in mixed_first for allele in call)]
            other = alleles.pop() if len(alleles) > 1 else ""
            self._sites.append((row, name, chromosome, position, ",".join(alleles), other))

    def _lines(self, rows: Sequence[int]) -> Iterator[tuple[int, list[bytes], list[_Call]]]:
        widths = [PEDIGREE + 2 * self._count, PEDIGREE + self._count]
        for number, fields in people_lines(self._ped, self.monitor, widths):
            cells = fields[PEDIGREE:]
            if len(cells) == self._count:  # CT, and not C T
                calls = [(cells[j][:1], cells[j][1:]) for j in rows]
                if any(len(second) != 1 for _, second in calls):
                    how = "a line does not have two alleles for each variant"
                    raise damaged(self._ped, how, number)
            else:
                firsts, seconds = cells[::2], cells[1::2]
                calls = [(firsts[j], seconds[j]) for j in rows]
            yield number, fields[:2], calls

    def _copies(self, rows: Sequence[int], alleles: Sequence[str]) -> Iterator[Copies]:
        tables = [
            {written: call_copies(call, allele) for written, call in self._calls[row].items()}
            for row, allele in zip(rows, alleles, strict=True)
        ]
        for _, calls in self._cells(rows):
            yield np.fromiter(map(dict.__getitem__, tables, calls), np.float32)


@lru_cache(4096)
def _named(calls: frozenset[_Call]) -> dict[_Call, tuple[str, ...]]:
    """Return the alleles of each of one variant's calls.

    A dash is a deletion if someone has it beside another allele, and otherwise means missing.
    """
    is_deletion = any(call.count(b"-") == 1 for call in calls)
    return {
        call: tuple(allele_name(text(a)) if is_deletion or a != b"-" else "" for a in call)
        for call in calls
    }


def _listed(file: Path, monitor: Monitor, widths: Sequence[int]) -> Iterator[Sites]:
    """Yield the variants of a .bim or .map file, many at a time."""
    count = 0
    for batch in read_batches(file, monitor):
        if not (lines := text(batch).replace("\r", " ").strip()):
            continue
        own = _variants(file, lines.split("\n"), widths)
        widths, none = [width := len(own[0])], np.full(len(own), "", object)
        first, second = (own["first"], own["second"]) if width == len(_BIM) else (none, none)
        rows, count = count + np.arange(len(own)), count + len(own)
        positions = own["position"].astype(np.intp)
        yield Sites(rows, own["name"], own["chromosome"], positions, first, second)
    if not count:
        raise damaged(file, "it is empty")


def _variants(file: Path, lines: list[str], widths: Sequence[int]) -> NDArray[Any]:
    """Return the fields of these lines, which must all have the same one of these `widths`."""

    def width(lines: Iterable[str]) -> int:
        first, *others = {len(line.split(None, max(widths))) for line in lines} - {0}
        if others or first not in widths:
            raise damaged(file, f"a line does not have a variant's {max(widths)} fields")
        return first

    count = width([lines[0], lines[-1]])  # only the last can be of any length
    names = _BIM[:count] if count > 3 else (*_BIM[:2], "position")
    kinds = [(name, float if name == "position" else object) for name in names]  # R writes 1e+05
    with suppress(ValueError):
        fields = np.loadtxt(lines, kinds, comments=None, ndmin=1)
        if (np.abs(fields["position"]) < 1e18).all():
            return fields
    width(lines)
    raise damaged(file, "a variant's position is not a number")


def _first_line(file: Path, monitor: Monitor) -> bytes:
    return next((line for _, line in read_lines(file, monitor)), b"")


def traw_people(file: Path, header: list[bytes], encoding: str | None) -> Sheet:
    both, pages = decode_ids(file, header[TRAW_FIELDS:], encoding)
    own = without_family(both)
    own = [name.split("_", 1)[-1] for name in both] if own == both else own
    ids = [
        Column(name, cells, file, [1] * len(both), not_a_measure="an identifier")
        for name, cells in {"IID": own, "FID_IID": both}.items()
    ]
    return Sheet(file, ids, code_pages=pages)


def people_lines(
    file: Path, monitor: Monitor, widths: Sequence[int], header_lines: int = 0
) -> _Lines:
    """Yield the fields of each person's line, up to the limit on people."""
    for count, line in enumerate(islice(line_fields(file, monitor, widths), header_lines, None), 1):
        check_count(file, count, MAX_PEOPLE, "people")
        yield line


def line_fields(file: Path, monitor: Monitor, widths: Sequence[int]) -> _Lines:
    """Yield the fields of each line. All lines must have the same one of these `widths`."""
    number, most = 0, max(widths)
    for number, line in read_lines(file, monitor):
        fields = line.split(None, most)
        if len(fields) not in widths:
            count = f"over {most:,} fields" if len(fields) > most else counted(len(fields), "field")
            raise damaged(file, f"a line has {count}, and not {widths[0]:,}", number)
        widths = [len(fields)]
        yield number, fields
    if not number:
        raise damaged(file, "it is empty")


def people_sheet(
    file: Path,
    id_file: Path,
    ids: dict[int, list[bytes]],
    encoding: str | None,
) -> Sheet:
    """Return the people's family and own IDs, which are given by line."""
    names, pages = decode_ids(file, [name for pair in ids.values() for name in pair], encoding)
    family, person = names[::2], names[1::2]
    both = [f"{first}_{second}" for first, second in zip(family, person, strict=True)]
    columns = [
        Column(name, cells, id_file, list(ids), not_a_measure="an identifier")
        for name, cells in {"IID": person, "FID": family, "FID_IID": both}.items()
    ]
    return Sheet(file, columns, code_pages=pages)
