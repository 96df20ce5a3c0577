"""Find a region's name among the other words of a column's name, however its side is written."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from dgapp.atlases.atlas import Atlas, label_table, structure_of, words
from dgapp.core.regions import Region

_WORD = re.compile(r"%|[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SIDES = dict.fromkeys(("left", "lh", "lt", "l", "links"), "<")
_SIDES |= dict.fromkeys(("right", "rh", "rt", "r", "rechts"), ">")
_MOST_WORDS = 30
# With one of these beside it, a name is that of another structure, or of a part of one.
_ANOTHER_PLACE = re.compile(
    r"[<>]|s?wmh?|white|sulc\w*|tract|asym\w*|(ant|post|sup|inf)erior|medial|lateral|dorsal|ventral"
)
_SYNONYMS = {
    "Accumbens-area": ("accumbens", "nucleus accumbens"),
    "Lateral-Ventricle": ("lateral ventricles",),
    "Pallidum": ("globus pallidus",),
    "Thalamus-Proper": ("thalamus",),
}


@dataclass(frozen=True)
class Reading:
    """One way to take a column's name."""

    region: Region
    added: str  # the other words
    listed: bool  # the region is spelt as one of its atlas's `spellings`
    abbreviated: bool
    measure: str  # that it stands for among a tool's abbreviations, as NACC's LINSULA does


def readings(column: str, atlases: tuple[Atlas, ...]) -> list[Reading]:
    """Return the longest run of the column's words that names a region, for each atlas with it."""
    known, parts = _dictionary(atlases), _parts(column)[:_MOST_WORDS]
    for length in range(len(parts), 0, -1):
        for first in range(len(parts) - length + 1):
            run, rest = parts[first : first + length], parts[:first] + parts[first + length :]
            if not (entries := known.get("".join(word for word, _, _ in run))):
                continue
            if any(_ANOTHER_PLACE.fullmatch(word) for word, _, _ in rest):
                return []
            start, end = run[0][1], run[-1][2]
            others = re.split(r"[\s_.\-()|]+", f"{column[:start]} {column[end:]}")
            added = " ".join(word for word in others if word and word.lower() != "ctx")
            name = words(column[start:end])
            return [
                Reading(region, added, name in atlas.spellings, abbreviated, measure)
                for atlas, (region, abbreviated, measure) in entries.items()
            ]
    return []


def _parts(name: str) -> list[tuple[str, int, int]]:
    """Return the words in lower case, a side as < or >, with where each starts and ends."""
    parts = []
    for found in _WORD.finditer(name):
        start = found.start()
        for piece in _HUMP.split(found[0]):
            if (word := piece.lower()) != "ctx":
                parts.append((_SIDES.get(word, word), start, start + len(piece)))
            start += len(piece)
    return parts


def _key(name: str) -> str:
    """Return its `_parts` run together, without the time that their places take."""
    found = _WORD.findall(_HUMP.sub(" ", name).lower())
    return "".join([_SIDES.get(word, word) for word in found if word != "ctx"])


@lru_cache(maxsize=8)
def _dictionary(atlases: tuple[Atlas, ...]) -> dict[str, dict[Atlas, tuple[Region, bool, str]]]:
    """Return, by a name's words run together: its region, if it is short, and its measure."""
    known: dict[str, dict[Atlas, tuple[Region, bool, str]]] = defaultdict(dict)
    for atlas in atlases:
        short = {_key(name): (region, measure) for name, region, measure in _abbreviations(atlas)}
        for key, (region, measure) in short.items():
            known[key][atlas] = region, True, measure
        for name, region in (*_written_out(atlas), *atlas.spellings.items()):
            known[_key(name)][atlas] = region, False, short.get(_key(name), (None, ""))[1]
    return dict(known)


def _written_out(atlas: Atlas) -> Iterator[tuple[str, Region]]:
    """Yield each pair's names with the side before or after them, and with none for both."""
    for both, (left, right) in atlas.pairs.items():
        # Destrieux's gyri are only their crowns, which a plain name does not mean.
        in_words = both.name if both.name.startswith("ctx_") else left.label.removeprefix("Left ")
        for name in (both.name, in_words, *_SYNONYMS.get(both.name, ())):
            plain = words(name).removeprefix("ctx_")
            yield plain, both
            for side, region in (("left", left), ("right", right)):
                before = (f"{side}_", side, f"{side[0]}h", side[0])
                yield from ((start + plain, region) for start in before)
                # Not a bare letter, or "insular" would be the right insula.
                yield from ((plain + end, region) for end in (f"_{side}", side))


def _abbreviations(atlas: Atlas) -> Iterator[tuple[str, Region, str]]:
    """Yield the tools' short names. In their table, * stands for L or R."""
    whole = {region.name: region for region in atlas.regions}
    pairs = {structure_of(left): (left, right) for left, right in atlas.pairs.values()}
    for row in label_table("abbreviations.csv"):
        name, measure = row["name"].lower(), row["measure"]
        if atlas.key not in row["atlases"].split():
            continue
        if "*" not in name:
            yield name, whole[row["structure"]], measure
            continue
        for side, region in zip("lr", pairs[row["structure"]], strict=True):
            yield name.replace("*", side), region, measure
            if name[0] == "*":  # in lHIP, the capital sets the side apart
                yield name.replace("*", f"{side}_"), region, measure
