"""The light and dark colours that the window and its figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    dark: bool
    ink: str
    muted: str
    faded: str
    paper: str
    accent: str
    tint: str


LIGHT = Theme(False, "#1d2733", "#566372", "#b4c2d1", "#ffffff", "#1763ad", "#e3eefa")
DARK = Theme(True, "#e6ebf1", "#a3afbd", "#566372", "#1b2129", "#6cb2f5", "#24384f")
current = LIGHT  # of the figures that are made from now on


def set_theme(new: Theme) -> None:
    global current
    current = new


@contextmanager
def on_white() -> Iterator[None]:
    """Use the light theme within the block, for figures that leave the window."""
    before = current
    set_theme(LIGHT)
    try:
        yield
    finally:
        set_theme(before)
