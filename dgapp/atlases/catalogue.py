"""The list of the atlases that ship with dgapp."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from dgapp.atlases.aal import AAL
from dgapp.atlases.aal3 import AAL3
from dgapp.atlases.atlas import Atlas
from dgapp.atlases.desikan import DESIKAN
from dgapp.atlases.destrieux import DESTRIEUX
from dgapp.core.regions import Parcellation, Region

_BUILT_IN = (
    AAL,
    DESIKAN,
    AAL3,
    DESTRIEUX,
)
ATLASES = {atlas.key: atlas for atlas in _BUILT_IN}


class Edition(NamedTuple):
    """What a study's `atlas` names: an atlas, or its first regions."""

    atlas: Atlas
    title: str
    regions: tuple[Region, ...]


EDITIONS = {
    name: Edition(atlas, title, atlas.regions[:count])
    for atlas in _BUILT_IN
    for name, (title, count) in (
        atlas.editions or {atlas.key: (atlas.title, len(atlas.regions))}
    ).items()
}
DEFAULT_EDITION = "aal90"  # for images, as in the DGMM paper


@lru_cache(maxsize=8)
def own_atlas(own: Parcellation) -> Atlas:
    return Atlas(own.key, own.title, own.regions, lambda: own.volume)


def atlases_with(own: Iterable[Parcellation]) -> dict[str, Atlas]:
    """Return the built-in atlases and these, by the key that a `Region` carries."""
    return ATLASES | {each.key: own_atlas(each) for each in own}
