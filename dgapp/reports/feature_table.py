"""Every feature with its weight, loading and selection frequency."""

from collections.abc import Callable, Sequence
from typing import Any

from dgapp.core.evidence import STABLE
from dgapp.core.features import Quantity, Row, Shown, is_combined, row_names
from dgapp.core.ranking import weight_text
from dgapp.core.result import CanonicalResult, Result
from dgapp.figures.figure import Scale
from dgapp.figures.style import shortened
from dgapp.reports.text_table import TextTable

# What each column sorts by, smallest first.
SORT_KEYS: tuple[Callable[[Row], Any], ...] = (
    lambda row: row.label.casefold(),
    lambda row: abs(row.weight),
    lambda row: abs(row.loading),
    lambda row: (row.frequency, abs(row.weight)),
    lambda row: (row.stability, abs(row.weight)),
)


def score_name(result: Result) -> str:
    return "its side's score" if isinstance(result, CanonicalResult) else "the prediction"


def feature_table(
    result: Result, shown: Shown, every: Sequence[Row], rows: Sequence[Row]
) -> TextTable:
    """`rows` are those of `every` to list."""
    folds, largest = len(result.chosen.fold_models), max(abs(row.weight) for row in every)
    names = dict(zip((row.key for row in every), row_names(every), strict=True))
    combined, stable = is_combined(every), result.evidence.stability is not None
    cells = [
        (
            names[row.key],
            weight_text(row.weight, largest),
            f"{shortened(row.loading_in, 8)} " * combined + f"{row.loading:z.2f}",
            f"{round(row.frequency * folds)} of {folds}",
            *[f"{row.stability:.0%}"] * stable,
        )
        for row in rows
    ]
    footnote = (
        f"Weights are for z-scored measures. A loading is a measure's correlation with "
        f"{score_name(result)}, in the people who trained the model. Folds counts the "
        "cross-validation models that selected it."
    )
    if combined:
        footnote += (
            " Size is the root of the blocks' summed squared weights, and so has no direction. The "
            "loading is that of the block where it is strongest."
        )
    footnote += " Halves is the share of half-samples that kept it." * stable
    return TextTable(
        shown.describe(result),
        ("Measure", "Size" if combined else "Weight", "Loading", "Folds", *["Halves"] * stable),
        cells,
        footnote,
    )


def meaning(result: Result, quantity: Quantity, scale: Scale) -> str:
    """How to read a figure's colours."""
    score = score_name(result)
    if quantity is Quantity.FREQUENCY:
        return "The folds share most of their people, so a chance finding can recur too."
    if quantity is Quantity.STABILITY:
        return f"A measure is stable from {STABLE:.0%} up."
    if quantity is Quantity.LOADING:
        return f"Red measures rise with {score}, and blue ones fall."
    if scale.low < 0:
        return f"Red raises {score} as the measure rises, and blue lowers it."
    return "The blocks' weights are combined by size. Only a single block shows directions."
