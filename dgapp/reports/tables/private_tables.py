"""Tables that name participants or files, and so are for the window alone."""

from functools import lru_cache

import numpy as np

from dgapp.core.cohort import Cohort
from dgapp.parts.tables import NONE, TextTable
from dgapp.readers.outliers import OUTLYING, robust_scores

MOST_OUTLIERS_LISTED = 1_000


def matching_table(cohort: Cohort) -> TextTable:
    rows = [
        (t.role, _short(t.file.name), t.visit or NONE, f"{t.people:,}", f"{t.matched:,}")
        for t in cohort.tables
    ]
    columns = ("Used for", "File", "Visit", "People", "Matched")
    footnote = "Matched people are those whose ID also has a diagnosis."
    return TextTable("Who was matched", columns, rows, footnote, text_columns=3)


def _short(name: str) -> str:
    return name if len(name) <= 36 else f"{name[:16]}…{name[-19:]}"


def left_out_table(cohort: Cohort) -> TextTable:
    rows = [(each.id, each.reason[0].upper() + each.reason[1:]) for each in cohort.left_out]
    footnote = "" if rows else "Nobody was left out."
    return TextTable("Who was left out", ("ID", "Why"), rows, footnote, text_columns=2)


@lru_cache(maxsize=2)  # so that a job can make it, and the window need not wait
def outlier_table(cohort: Cohort) -> tuple[TextTable, int]:
    """Return a table of the outliers, furthest first, and how many there are in all."""
    others = [("Covariate", c.name, c.values) for c in cohort.covariates if not c.levels]
    others += [] if cohort.target is None else [("Target", cohort.target_name, cohort.target)]
    others = [other for other in others if len(np.unique(other[2])) > 3]  # not counts of alleles
    values = np.column_stack([*(b.values for b in cohort.blocks), *(v for *_, v in others)])
    names = [(block.name, feature.label) for block in cohort.blocks for feature in block.features]
    names += [(role, name) for role, name, _ in others]
    scores, medians = robust_scores(values), np.nanmedian(values, axis=0)
    found = np.argwhere(np.abs(scores) > OUTLYING)
    furthest = found[np.argsort(-np.abs(scores[*found.T]), kind="stable")[:MOST_OUTLIERS_LISTED]]
    rows = []
    for i, j in furthest.tolist():
        numbers = f"{values[i, j]:,.6g}", f"{medians[j]:,.6g}", f"{scores[i, j]:+,.1f}"
        rows.append((cohort.ids[i], *names[j], *numbers))
    footnote = (
        f"{'Values that lie' if rows else 'No value lies'} over {OUTLYING} robust SD (1.48 times "
        "the median absolute deviation) from their measure's median. "
    )
    if rows:
        footnote += "They are analysed as they are. If one is a mistake, correct it in its file."
    if len(found) > len(rows):
        footnote += f" The furthest {len(rows):,} are listed."
    columns = ("ID", "Block", "Measure", "Value", "Median", "Robust SD from it")
    return TextTable("Outliers", columns, rows, footnote, text_columns=3), len(found)
