"""The light and dark colours that the window and its figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Theme:
    dark: bool
    ink: str
    muted: str
    faded: str
    paper: str
    accent: str
    tint: str
    printed: bool = False  # a figure then has a journal's type, and no title or note
    width: float = 720  # of a figure in pixels: exact in print, and a guess in the window


LIGHT = Theme(False, "#1d2733", "#566372", "#b4c2d1", "#ffffff", "#1763ad", "#e3eefa")
DARK = Theme(True, "#e6ebf1", "#a3afbd", "#566372", "#1b2129", "#6cb2f5", "#24384f")
current = LIGHT  # of the figures that are made from now on


def set_theme(new: Theme) -> None:
    global current
    current = new


@contextmanager
def on_paper(width: float) -> Iterator[None]:
    """Make figures for print within the block, whatever the window's theme."""
    before = current
    set_theme(replace(LIGHT, ink="#000000", muted="#404040", printed=True, width=width))
    try:
        yield
    finally:
        set_theme(before)
