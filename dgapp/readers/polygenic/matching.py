"""Find a score's variants among the genotypes, by name or by place, and by their alleles."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dgapp.core.arrays import Ints, Mask
from dgapp.core.notice import InputError, counted
from dgapp.core.variants import Fate
from dgapp.readers.genetics.source import Genotypes, Sites, allele_name
from dgapp.readers.polygenic.names import NameNumbers
from dgapp.readers.polygenic.score_file import ScoreFile, Texts
from dgapp.readers.variant import KNOWN, chromosome_name

# The strand is plain if so many variants show it, and next to none shows the other.
FEWEST_FOR_STRAND, MOST_AGAINST_STRAND = 20, 0.001
# On chromosome 19. Where the build is not known, the span covers the region in both.
_APOE = {"GRCh37": (44.4, 46.5), "GRCh38": (43.9, 46.0), "": (43.9, 46.5)}
_APOE["NCBI36"] = 49.1, 51.2
_CHROMOSOMES = [*map(str, range(1, 23)), "X", "Y", "MT"]
_BASES = ["", "A", "C", "G", "T"]  # numbered so that a base and its complement add up to 5


class Matches(NamedTuple):
    fates: NDArray[np.uint8]  # for each row of the score
    # For each row that is used: `variant` numbers it, and `sign` is -1 if the effect allele is not
    # the counted one. The other columns are its source's, and `source` numbers that.
    used: pd.DataFrame
    apoe_region: str


def match(score: ScoreFile, sources: Sequence[Genotypes], without_apoe: bool) -> Matches:
    found, pairs = _candidates(score, sources)
    fates = np.full(len(score.names), Fate.ABSENT, np.uint8)
    fates[pairs["variant"]] = Fate.OTHER_ALLELES
    listed = np.array([source.lists_alleles for source in sources])[found["source"]]
    mixed = (found["multiple"].to_numpy(bool) & ~listed)[pairs["found"]]
    fates[pairs["variant"][mixed]] = Fate.MIXED_STRANDS
    pairs = _best(_with_strands(score, found, pairs[~mixed]))
    fates[pairs["variant"]] = _fates(pairs)
    fates[~score.single] = Fate.NOT_SINGLE
    region = ""
    if without_apoe:
        inside, region = _in_apoe_region(score, found, pairs, fates < Fate.ABSENT)
        fates[inside] = Fate.APOE
    pairs = pairs.loc[fates[pairs["variant"]] < Fate.ABSENT, ["found", "variant", "sign"]]
    pairs = pairs.sort_values("found")
    used = found.iloc[pairs.pop("found")].assign(**{n: pairs[n].to_numpy() for n in pairs})
    # With a third allele, the copies of the other are not 2 minus those of the counted one.
    own = used["multiple"] & (used["sign"] < 0)
    used = used.assign(
        counted=used["counted"].mask(own, used["other"]), sign=used["sign"].mask(own, 1)
    )
    return Matches(fates, used, region)


class _Spellings:
    """Numbers alleles or chromosomes, from the `first` on. `spell` says which are the same."""

    def __init__(self, first: Iterable[str], spell: Callable[[str], str] = str) -> None:
        self._known = known = {text: number for number, text in enumerate(first)}
        self._number = cache(lambda text: known.setdefault(spell(text), len(known)))

    def numbers(self, texts: Texts) -> Ints:
        codes, distinct = pd.factorize(np.ascontiguousarray(texts), size_hint=len(self._known))
        return np.fromiter(map(self._number, distinct), np.intp)[codes]

    def texts(self, numbers: Ints) -> pd.Categorical:
        return pd.Categorical.from_codes(numbers, pd.Index([*self._known], dtype=object))


def _one_by_one(sites: Sites) -> tuple[Sites, Mask]:
    """Return a site for each name and counted allele, and which have more than two alleles."""
    if "," not in "".join(sites.counted.tolist()) and ";" not in "".join(sites.name.tolist()):
        return sites, np.zeros(len(sites.row), bool)
    frame = pd.DataFrame({"name": sites.name, "counted": sites.counted}, dtype=object)
    frame = frame.assign(counted=frame["counted"].str.split(",")).explode("counted")
    frame = frame[(frame["counted"] != "*") | ~frame.index.duplicated(keep=False)]
    frame["multiple"] = frame.index.duplicated(keep=False)
    frame = frame.assign(name=frame["name"].str.split(";")).explode("name")
    own = {name: frame[name].to_numpy(object) for name in ("name", "counted")}
    repeated = Sites._make(column[frame.index] for column in sites)
    return repeated._replace(**own), frame["multiple"].to_numpy()


def _place_keys(chromosomes: Ints, positions: Ints) -> Ints:
    """Return one number for each place, or 0 where it is not known."""
    known = (chromosomes < len(_CHROMOSOMES)) & (positions > 0)
    return np.where(known, (chromosomes << 32) + positions, 0)


class _Lookup:
    """Numbers the score's names or places, so that the genotypes' can be paired with them."""

    def __init__(self, columns: Sequence[Ints]) -> None:
        self._index = pd.Index(every := np.concatenate([[0], *columns]))
        codes = np.arange(len(every))
        if not self._index.is_unique:
            codes, self._index = self._index.factorize()
        self.own = np.split(codes[1:], len(columns)) if columns else []  # 0 stays 0, for none

    def numbers(self, keys: Ints) -> Ints:
        return np.maximum(self._index.get_indexer(pd.Index(keys)), 0)


def _pairs(own: Ints, theirs: Ints) -> Ints:
    """Return each row of the score above each row of the genotypes that has the same number."""
    counts = np.bincount(theirs, minlength=own.max() + 1)
    # The same as a stable argsort, which is several times slower.
    order = np.sort(theirs << 32 | np.arange(len(theirs))) & 0xFFFFFFFF
    starts = np.cumsum(counts) - counts
    each = np.where(own, counts[own], 0)
    variant = np.repeat(np.arange(len(own)), each)
    shifts = starts[own] - (np.cumsum(each) - each)
    return np.array([variant, order[shifts[variant] + np.arange(len(variant))]])


def _repeated(rows: Ints) -> Mask:
    return np.bincount(rows)[rows] > 1


def _found(
    sources: Sequence[Genotypes], numbering: NameNumbers | None, names: _Lookup, places: _Lookup
) -> pd.DataFrame:
    """Return the genotypes' variants that have one of these names, as `key`, or `place`s."""
    alleles, chromosomes = (
        _Spellings(_BASES, allele_name),
        _Spellings(_CHROMOSOMES, chromosome_name),
    )

    def part(source: int, listed: Sites) -> dict[str, NDArray[Any]]:
        sites, multiple = _one_by_one(listed)
        keys = numbering.of(sites.name.tolist(), known_only=True) if numbering else 0 * sites.row
        own: dict[str, NDArray[Any]] = {
            "source": np.full(len(keys), source),
            "row": sites.row,
            "chromosome": (chromosome := chromosomes.numbers(sites.chromosome)),
            "position": sites.position,
            "counted": alleles.numbers(sites.counted),
            "other": alleles.numbers(sites.other),
            "multiple": multiple,
            "key": names.numbers(keys),
            "place": places.numbers(_place_keys(chromosome, sites.position)),
        }
        kept = own["key"] + own["place"] > 0
        return {name: column[kept] for name, column in own.items()}

    parts = [part(0, Sites.of([]))]
    parts += (part(k, sites) for k, source in enumerate(sources) for sites in source.batches())
    found: dict[str, Any] = {n: np.concatenate([own.pop(n) for own in parts]) for n in [*parts[0]]}
    for name, spelt in (("chromosome", chromosomes), ("counted", alleles), ("other", alleles)):
        found[name] = spelt.texts(found[name])
    return pd.DataFrame(found, copy=False)


def _candidates(
    score: ScoreFile, sources: Sequence[Genotypes]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the genotypes' variants that may be the score's, and which may be which."""
    numbering = NameNumbers()
    names = _Lookup([numbering.of(each.tolist()) for each in score.aliases])
    chromosomes = _Spellings(_CHROMOSOMES).numbers
    places = _Lookup([_place_keys(chromosomes(own), at) for _, own, at in score.places])
    found = _found(sources, numbering if score.aliases else None, names, places)
    keys, where = found.pop("key").to_numpy(np.intp), found.pop("place").to_numpy(np.intp)
    by_name = np.hstack([np.empty((2, 0), np.intp), *(_pairs(own, keys) for own in names.own)])
    variant, row = by_name
    placed = found["position"].to_numpy(np.intp)[row] > 0

    def in_same_build(own: Ints) -> bool:
        """Return false if most of the variants that are known by name lie elsewhere."""
        both = placed & (own[variant] > 0)
        return bool(2 * np.sum(both & (own[variant] == where[row])) >= both.sum())

    by_place = [_pairs(own, where) for own in places.own if in_same_build(own)]
    pairs, count = by_name, len(variant)
    if by_place:
        most, named = max(reversed(by_place), key=np.size), np.full(len(score.names), -1)
        named[variant] = row
        pairs = np.hstack([by_name, most[:, named[most[0]] != most[1]]])
    columns = {"variant": pairs[0], "found": pairs[1], "named": np.arange(pairs.shape[1]) < count}
    frame = pd.DataFrame(columns, copy=False)
    rivals = frame[_repeated(pairs[0])]
    return found, frame.drop(rivals.index[rivals.duplicated(["variant", "found"])])


def _with_strands(score: ScoreFile, found: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Add each pair's sign on the strand as it is written, and on the other. 0 is no fit."""
    variant, row = pairs["variant"].to_numpy(), pairs["found"].to_numpy()
    alleles = _Spellings(found["counted"].cat.categories)
    effect, other = (alleles.numbers(own)[variant] for own in (score.effect, score.other))
    counted, uncounted = (
        found[name].cat.codes.to_numpy(np.intp)[row] for name in ("counted", "other")
    )

    def sign(effect: Ints, other: Ints) -> Ints:
        def fits(first: Ints, second: Ints) -> Mask:
            """An allele that is not named fits any, but the one that is named beside it."""
            same = (effect == first) | ((first == 0) & (effect != second))
            return same & (
                (other == second) | ((other * second == 0) & ((other != first) | (first == 0)))
            )

        return fits(counted, uncounted).astype(np.intp) - fits(uncounted, counted)

    bases = np.maximum(np.maximum(effect, other), np.maximum(counted, uncounted)) < len(_BASES)
    turned = sign(5 - effect, np.where(other, 5 - other, 0)) * bases
    # A/G and G/A are one variant, but AT>A is a deletion and A>AT an insertion.
    first = np.where(bases, np.minimum(counted, uncounted), counted)
    kind = (first << 32) + counted + uncounted - first
    own = {"written": sign(effect, other), "turned": turned, "bases": bases, "alleles": kind}
    # One allele alone fits the other strand by chance, so that counts only if most are like it.
    unsure = (own["written"] == 0) & (other == 0) & (counted * uncounted > 0)
    unsure &= np.sum(unsure & (turned != 0)) <= np.sum(own["written"] != 0)
    # One base and a place do not make it an insertion or deletion that begins with that base.
    unsure |= (other == 0) & (effect < len(_BASES)) & ~bases & ~pairs["named"].to_numpy()
    return pairs.assign(**own)[((own["written"] != 0) | (turned != 0)) & ~unsure]


def _best(pairs: pd.DataFrame) -> pd.DataFrame:
    """Keep one pair for each of the score's variants, and mark those that had different ones."""
    pairs = pairs.assign(several=False)
    rivals = _repeated(pairs["variant"].to_numpy())
    own = pairs[rivals].assign(rank=lambda frame: 2 * (frame["written"] != 0) + frame["named"])
    own = own[own["rank"] == own.groupby("variant")["rank"].transform("max")]
    own["several"] = own.groupby("variant")["alleles"].transform("nunique") > 1
    pairs = pd.concat([pairs[~rivals], own.drop_duplicates("variant").drop(columns="rank")])
    written, turned = pairs["written"].to_numpy(), pairs["turned"].to_numpy()
    telling = pairs["bases"].to_numpy() & (written * turned == 0)
    count, flipped = int(telling.sum()), int(np.sum(telling & (written == 0)))
    plain = (
        count >= FEWEST_FOR_STRAND and min(flipped, count - flipped) <= MOST_AGAINST_STRAND * count
    )
    inferred = (turned if 2 * flipped > count else written) * plain
    return pairs.assign(sign=np.where(written * turned < 0, inferred, np.sign(written + turned)))


def _fates(pairs: pd.DataFrame) -> Ints:
    reasons = {
        Fate.SEVERAL: pairs["several"],
        Fate.TWICE: _repeated(pairs["found"].to_numpy()),
        Fate.STRAND_UNKNOWN: pairs["sign"] == 0,
        Fate.STRAND_INFERRED: pairs["written"] * pairs["turned"] < 0,
        Fate.OTHER_STRAND: pairs["written"] == 0,
    }
    return np.select([np.asarray(each, bool) for each in reasons.values()], [*reasons], Fate.USED)


def _in_apoe_region(
    score: ScoreFile, found: pd.DataFrame, pairs: pd.DataFrame, used: Mask
) -> tuple[Mask, str]:
    """Return which of the score's variants lie there, and the region in words.

    A variant goes by its place in a known build. Without one, any of its places counts.
    """
    chromosomes, positions = np.full(len(used), "", object), np.zeros(len(used), np.intp)
    chromosomes[pairs["variant"]] = found["chromosome"].to_numpy(object)[pairs["found"]]
    positions[pairs["variant"]] = found["position"].to_numpy(np.intp)[pairs["found"]]
    places = sorted(score.places, key=lambda each: not each.build)
    number = NameNumbers().of
    named = [np.isin(number(names.tolist()), number([*KNOWN])) for names in score.aliases]
    inside = np.any(named or [~used & used], axis=0)
    decided, placed, builds = inside.copy(), inside.copy(), []
    for build, chromosome, position in (*places, ("", chromosomes, positions)):
        low, high = (1e6 * end for end in _APOE[build])
        known = ~decided & (chromosome != "") & ((chromosome != "19") | (position > 0))
        inside |= known & (chromosome == "19") & (low <= position) & (position <= high)
        builds += [build] if (known & (position > 0)).any() else []
        decided |= known & bool(build)
        placed |= known
    if unknown := int(np.sum(used & ~placed)):
        raise InputError(
            "no-positions",
            f"Neither the score nor the genotypes say where {counted(unknown, 'variant')} lie, so "
            "the APOE region cannot be left out.",
            "Use the PGS Catalog's harmonised file, or add columns chr_name and chr_position.",
        )
    build = builds[0] if builds else ""
    span = "chromosome 19, {:.1f} to {:.1f} Mb".format(*_APOE[build])
    return inside, f"{span} in {build}" if build else f"{span}, to cover both GRCh37 and GRCh38"
