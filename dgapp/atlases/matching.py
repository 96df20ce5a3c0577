"""Match column names to atlas regions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from dgapp.atlases.atlas import AAL, DESIKAN
from dgapp.core.cohort import Feature, Region

# What aparcstats2table appends to a region's name.
_MEASURES = "thickness|thicknessstd|area|volume|meancurv|gauscurv|foldind|curvind"

_WHOLE_BRAIN = re.compile(
    r"[lr]h_(meanthickness|whitesurfarea)(_\w+)?|etiv|icv|tiv|(estimatedtotal)?intracranialvol"
    r"|brainsegvol\w*|maskvol\w*|supratentorialvol\w*|(subcort|total)grayvol"
    r"|([lr]h)?(cortexvol|(cerebral|cortical)whitemattervol|surfaceholes)"
)


def _words(name: str) -> str:
    """Lower case with one kind of gap, since R and SPSS rewrite the hyphens in column names."""
    return re.sub(r"[\s_.\-]+", "_", name.casefold()).strip("_")


@cache
def _spellings() -> dict[str, Region]:
    spellings = {}
    for region in (*AAL.regions, *DESIKAN.regions):
        name = _words(region.name)
        for spelling in (
            name,
            name.replace("cerebelum", "cerebellum"),
            name.removesuffix("_proper"),  # dropped in FreeSurfer 7
            name.removeprefix("ctx_"),
            f"x{name}" if name[0].isdigit() else name,  # R's X3rd.Ventricle
        ):
            spellings[spelling] = region
    return spellings


def match_feature(column: str, block: str = "") -> Feature:
    """The column as a feature. Its name may begin or end with the name of its block."""
    name = _words(column)
    stem = name.removeprefix(f"{_words(block)}_").removesuffix(f"_{_words(block)}")
    for spelling in (name, stem, re.sub(f"_({_MEASURES})$", "", stem)):
        if region := _spellings().get(spelling):
            return Feature(column, f"{region.atlas}/{region.name}", region.label, region)
    return Feature(column, stem, column)


def match_features(columns: Sequence[str], block: str = "") -> tuple[Feature, ...]:
    """A block's columns. Those that would share a key are known by their full names instead."""
    features = [match_feature(column, block) for column in columns]
    uses = Counter(feature.key for feature in features)
    return tuple(
        feature
        if uses[feature.key] == 1
        else replace(feature, key=f"column/{feature.name}", label=feature.name)
        for feature in features
    )


def is_whole_brain_measure(column: str) -> bool:
    """Whether this is one of the totals that FreeSurfer writes beside the regions."""
    return _WHOLE_BRAIN.fullmatch(_words(column)) is not None


def is_cortical_thickness(feature: Feature, block: str) -> bool:
    named = _words(feature.name).endswith("_thickness") or "thick" in block.casefold()
    return named and feature.region is not None and feature.region.name.startswith("ctx-")
