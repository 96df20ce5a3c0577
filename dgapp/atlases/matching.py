"""Match column names to atlas regions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from dgapp.atlases.aal import AAL
from dgapp.atlases.atlas import Atlas, words
from dgapp.atlases.catalogue import ATLASES
from dgapp.atlases.desikan import DESIKAN
from dgapp.atlases.measures import MEASURES, ST_CODE, ST_MEASURES, THICKNESS, VOLUME, is_total
from dgapp.core.cohort import Feature
from dgapp.core.regions import Region

# Fewer columns than this may share a word by chance, as anterior and posterior parts do.
_FEWEST_ALIKE = 6
_NUMBERED = re.compile(r"(aal|roi|region|label|x|v|)_?(\d{1,6})")


@dataclass(frozen=True)
class Match:
    stem: str  # the name without its block's
    region: Region | None = None
    measure: str = ""
    total: bool = False


def known_names(atlas: Atlas | None) -> dict[str, Region]:
    """Return an atlas's spellings or, with none, all atlases'. The first keeps a shared name."""
    atlases = [atlas] if atlas else reversed(ATLASES.values())
    return {name: region for each in atlases for name, region in each.spellings.items()}


def match_columns(
    columns: Sequence[str], block: str = "", atlas: Atlas | None = None
) -> dict[str, Match]:
    """Match all of a table's columns at once, since what they share shows how they are named."""
    known = known_names(atlas)
    matches = {column: _match(column, words(block), known) for column in columns}
    rest = {column: m for column, m in matches.items() if not m.region and not m.total}
    matches |= _by_shared_words(rest, known) | _by_number(rest, atlas)

    measured = {(m.region.name, m.measure) for m in matches.values() if m.region}
    freesurfer = any(name.startswith("ctx-") and measure for name, measure in measured)
    names = {words(column) for column in columns}
    for column, match in matches.items():
        name = words(column)
        if match.region and match.region.atlas == DESIKAN.key:
            if freesurfer and not match.measure and not match.region.name.startswith("ctx-"):
                matches[column] = replace(match, measure=VOLUME)  # asegstats2table says nothing
        elif match.measure and {f"left_{name}", f"ctx_lh_{name.removeprefix('ctx_')}"} & names:
            matches[column] = replace(match, total=True)  # both sides together
    return matches


def _match(column: str, block: str, known: Mapping[str, Region]) -> Match:
    name = words(column)
    if code := ST_CODE.fullmatch(name):
        return Match(name, known.get(code[1]), ST_MEASURES[code[2]], is_total(column))
    stem = name.removeprefix(f"{block}_").removesuffix(f"_{block}")
    if name in known and not name.endswith("avg"):  # Left-Accumbens-area is no area
        return Match(stem, known[name])
    start, _, last = name.rpartition("_")
    measure = MEASURES.get(last, "") if start else ""
    bare = start.removeprefix(f"{block}_") if measure else stem
    region = known.get(name) or known.get(stem) or known.get(bare)
    lateral = bare.startswith(("lh_", "rh_"))
    return Match(bare if lateral else stem, region, measure, not region and is_total(column))


def _by_shared_words(rest: Mapping[str, Match], known: Mapping[str, Region]) -> dict[str, Match]:
    """Match names such as FDG_Insula_L, where many regions have the same words added."""

    def readings(column: str) -> Iterator[tuple[str, Region]]:
        parts = re.split(r"[\s_.\-]+", column.strip("_-. "))
        for cut in range(1, len(parts)):
            for name, added in ((parts[cut:], parts[:cut]), (parts[:cut], parts[cut:])):
                region = known.get("_".join(name).casefold())
                # wm-lh-insula is the white matter under that region.
                if region and " ".join(added).casefold() != "wm":
                    yield " ".join(added), region

    found = {column: list(readings(column)) for column in rest}
    uses = Counter(added for each in found.values() for added, _ in each)
    return {
        column: replace(rest[column], region=region, measure=added)
        for column, each in found.items()
        for added, region in each
        if uses[added] >= _FEWEST_ALIKE
    }


def _by_number(rest: Mapping[str, Match], atlas: Atlas | None) -> dict[str, Match]:
    """Match names such as ROI_37. Any atlas has a 37, so it must be stated; only AAL has 4101."""
    numbered = {c: found for c, m in rest.items() if (found := _NUMBERED.fullmatch(m.stem))}
    numbers = {int(found[2]) for found in numbered.values()}
    named_aal = all(found[1] == "aal" for found in numbered.values())
    enough = atlas is AAL or (atlas is None and (named_aal or len(numbers) >= _FEWEST_ALIKE))
    if enough and numbers <= AAL.codes.keys():
        regions = AAL.codes
    elif atlas or named_aal:
        regions = {region.index: region for region in (atlas or AAL).regions}
    else:
        return {}
    # V2 to V91 count a table's columns, and 0 to 89 its regions, but neither is their labels.
    run = len(numbers) >= _FEWEST_ALIKE and max(numbers) - min(numbers) + 1 == len(numbers)
    positions = run and min(numbers) == 2 and not named_aal
    if positions or not numbers <= regions.keys():
        return {}
    return {c: replace(rest[c], region=regions[int(found[2])]) for c, found in numbered.items()}


def repeated_measures(matches: Mapping[str, Match]) -> list[str]:
    """Return the measures in a table that holds several for a region, and otherwise none."""
    pairs = {(m.region or m.stem, m.measure) for m in matches.values() if not m.total}
    if len({where for where, _ in pairs}) == len(pairs):
        return []
    found = dict.fromkeys(m.measure for m in matches.values() if m.measure and not m.total)
    usual = [*dict.fromkeys(MEASURES.values()), *found]
    return sorted(found, key=usual.index)


def as_features(matches: Mapping[str, Match]) -> tuple[Feature, ...]:
    """Return a block's features. Those that would share a key go by their full names instead."""
    features = [
        Feature(column, f"{region.atlas}/{region.name}", region.label, region)
        if (region := match.region)
        else Feature(column, match.stem, column)
        for column, match in matches.items()
    ]
    uses = Counter(feature.key for feature in features)
    return tuple(
        feature
        if uses[feature.key] == 1
        else replace(feature, key=f"column/{feature.name}", label=feature.name)
        for feature in features
    )


def is_cortical_thickness(match: Match, block: str) -> bool:
    if match.measure not in ("", THICKNESS):
        return False
    cortex = match.region.name.startswith("ctx-") if match.region else match.stem[1:3] == "h_"
    return cortex and (match.measure == THICKNESS or "thick" in block.casefold())
