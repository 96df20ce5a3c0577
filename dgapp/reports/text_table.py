"""A table as text that is ready to show, and how numbers are written in one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dgapp.core.arrays import Floats
from dgapp.core.result import Link

NONE = "–"
LINK_COLUMNS = ("r", "p", "r within", "p within")
P_VALUE_NOTE = (
    "Each p is from a one-sided permutation test in every fold (five times the smallest), so it "
    "does not follow from the mean r, and it is not corrected for the number of rows."
)
GUIDANCE_NOTE = "Guidance can lower r: it gives up signal that is unrelated to the disease."


@dataclass(frozen=True)
class TextTable:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    footnote: str = ""
    text_columns: int = 1  # those on the left that hold words; the rest hold numbers
    emphasised: int | None = None  # a row


def spread(values: Floats, decimals: int = 3) -> str:
    return f"{values.mean():z.{decimals}f} ± {values.std(ddof=1):.{decimals}f}"


def decimals_for(values: Floats) -> int:
    """Enough for three digits of their spread, whatever the unit."""
    return max(0, 2 - math.floor(math.log10(values.std())))


def p_text(p: float) -> str:
    """Enough digits to tell on which side of 0.05 it lies."""
    if math.isnan(p):
        return NONE
    return "< 0.001" if p < 0.001 else f"{p:.4f}" if 0.049 < p < 0.051 else f"{p:.3f}"


def link_cells(link: Link) -> tuple[str, ...]:
    return (
        spread(link.r),
        p_text(link.p_value),
        spread(link.r_within_diagnosis),
        p_text(link.p_value_within_diagnosis),
    )
