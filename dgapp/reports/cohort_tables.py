"""The tables that describe a cohort."""

from collections import Counter

import numpy as np

from dgapp.atlases.atlas import ATLASES
from dgapp.core.cohort import Block, Cohort
from dgapp.core.notice import listing
from dgapp.reports.text_table import NONE, TextTable, decimals_for, spread


def flow_table(cohort: Cohort) -> TextTable:
    rows = [(s.reason, f"{s.lost:,}" if s.lost else NONE, f"{s.kept:,}") for s in cohort.flow]
    rows.append(("Analysed", NONE, f"{len(cohort):,}"))
    return TextTable(
        "Who is analysed", ("People", "Number left out", "Remaining"), rows, "", 1, len(rows) - 1
    )


def group_table(cohort: Cohort) -> TextTable:
    if cohort.target is None:
        sizes = zip(cohort.groups, map("{:,}".format, cohort.group_sizes), strict=True)
        return TextTable("Diagnosis groups", ("Group", "People"), list(sizes))
    values = np.unique(cohort.target)
    counts = len(values) <= 3
    columns = [f"With {value:g}" for value in values] if counts else ["Mean ± SD"]
    rows = []
    for number, group in enumerate(cohort.groups):
        target = cohort.target[cohort.diagnosis == number]
        cells = (
            [f"{np.sum(target == value):,}" for value in values]
            if counts
            else [spread(target, decimals_for(cohort.y))]
        )
        rows.append((group, f"{len(target):,}", *cells))
    title = f"Diagnosis groups, and their {cohort.target_name}"
    return TextTable(title, ("Group", "People", *columns), rows)


def block_table(cohort: Cohort) -> TextTable:
    def regions(block: Block) -> str:
        matched = Counter(feature.region.atlas for feature in block.features if feature.region)
        return listing(f"{count} in {ATLASES[key].title}" for key, count in matched.items())

    rows = [
        (
            f"{block.name} (side {block.side})" if block.side else block.name,
            regions(block) or "None",
            ", ".join(block.covariates) or "Nothing",
            f"{len(block.features):,}",
            f"{np.isnan(block.values).sum():,}",
        )
        for block in cohort.blocks
    ]
    columns = ("Block", "Brain regions", "Adjusted for", "Measures", "Missing values")
    return TextTable("Measures", columns, rows, text_columns=3)
