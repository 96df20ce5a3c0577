"""How figures are printed. This module needs no Qt."""

from typing import NamedTuple

FORMATS = {"pdf": "PDF", "svg": "SVG", "png": "PNG", "tiff": "TIFF"}
COLUMNS = {"single": 90.0, "double": 180.0}  # a journal's, in mm
WIDTHS, POINTS = (60, 300), (5, 14)  # the least and the most, in mm and in points
DPI = 600
FEWEST_LETTERS = 26  # A figure must be so many times as wide as its font is large.


class Printing(NamedTuple):
    width: float = COLUMNS["double"]  # mm
    points: float = 8  # the size of all its text
    dpi: int = DPI

    @property
    def letters(self) -> float:
        """Its width, in units of its font's size."""
        return self.width / 25.4 * 72 / self.points

    @property
    def problem(self) -> str:
        if self.letters >= FEWEST_LETTERS:
            return ""
        most = self.points * self.letters / FEWEST_LETTERS // 0.5 / 2
        return f"At {self.width:g} mm the labels fit only up to {most:g} pt."

    def __str__(self) -> str:
        return f"{self.width:g} mm wide, with {self.points:g} pt text"
