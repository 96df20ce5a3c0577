"""What happened to the variants of a polygenic score."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dgapp.core.variants import Fate, PolygenicScore
from dgapp.parts.csv_text import csv_of_columns
from dgapp.parts.tables import NONE, TextTable

_WORDS = [fate.words for fate in Fate]


def score_table(score: PolygenicScore) -> TextTable:
    total = len(score.fates)
    rows = [(f.words, f"{count:,}", f"{count / total:.1%}") for f, count in score.counts.items()]
    title = f"The score's variants: {score.used:,} of {total:,} are used"
    return TextTable(title, ("What happened", "Variants", "Share"), rows)


class _Rows(Sequence[Sequence[str]]):
    """Writes a row only when it is asked for, since there may be millions."""

    def __init__(self, score: PolygenicScore) -> None:
        self._score = score
        self._order = np.lexsort((-np.abs(score.weights), score.fates < Fate.ABSENT))

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, number: Any) -> Any:
        score, row = self._score, self._order[number]
        weight = NONE if np.isnan(score.weights[row]) else f"{score.weights[row]:.4g}"
        return *score.variants[row].split("\t"), _WORDS[score.fates[row]], weight


def variant_table(score: PolygenicScore) -> TextTable:
    columns = "Variant", "Effect allele", "What happened", "Weight"
    footnote = "Those that were left out come first, by the size of their weights."
    return TextTable("Every variant", columns, _Rows(score), footnote, text_columns=3)


def variants_csv(score: PolygenicScore) -> str:
    """Return a row for each of the score's variants, in its own order."""
    cells, fates = "\t".join(score.variants).split("\t"), score.fates.tolist()
    used = ["true" if fate < Fate.ABSENT else "false" for fate in fates]
    columns = cells[::2], cells[1::2], score.weights, used, [_WORDS[fate] for fate in fates]
    return csv_of_columns(("variant", "effect_allele", "weight", "used", "outcome"), columns)
