"""The figures of a result's weights, as the window and the report both draw them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dgapp.core.features import Quantity, Row, Shown, is_combined
from dgapp.core.network import Network
from dgapp.core.notice import counted, listing
from dgapp.core.result import CanonicalResult, Result
from dgapp.figures import heat_maps
from dgapp.figures.bars import MOST, BarsFigure
from dgapp.figures.figure import EmptyFigure, Figure
from dgapp.figures.network import NetworkFigure
from dgapp.figures.weight_maps import Look, WeightMap, scale_for
from dgapp.readers.string_network import match_proteins
from dgapp.reports.feature_table import meaning, score_name
from dgapp.reports.headline import figure_title

BARS_HELP = (
    "A weight is not a test: a measure can get one just to cancel others' noise. Its loading says "
    "how closely it follows the score."
)
FOLDS_HELP = (
    "A real finding has a weight in every fold. But the folds share most of their people, so a "
    "chance finding can recur too."
)
_NOTHING = "The model selected nothing. Lower the sparsity, or let it be tuned."


def signs_help(result: Result) -> str:
    text = f"Red raises {score_name(result)} as the measure rises, and blue lowers it."
    if isinstance(result, CanonicalResult) and result.chosen.separates:
        cohort, scores = result.cohort, result.chosen.refit.scores
        means = [scores[cohort.diagnosis == k].mean(axis=0) for k in range(len(cohort.groups))]
        if (np.diff(means, axis=0) > 0).all():
            text += f" The scores rise from {cohort.groups[0]} towards {cohort.groups[-1]}."
    return text


def bars(result: Result, shown: Shown, every: Sequence[Row], name: str = "") -> Figure:
    quantity, where = shown.quantity, name or shown.describe(result)
    rows = [row for row in every if row.value(quantity)]
    if not rows:
        return EmptyFigure(figure_title(result, where), _NOTHING)
    scale = scale_for(quantity, [rows[0].value(quantity)], is_combined(every))
    count = f"the largest {MOST} of {len(rows):,}" if len(rows) > MOST else f"all {len(rows)}"
    title = figure_title(result, f"{where}: {count}")
    return BarsFigure(title, rows, quantity, scale, meaning(result, quantity, scale))


def by_method(result: Result, shown: Shown, everything: bool = False) -> Figure:
    model = Shown(model=shown.model).describe(result).rpartition(", ")[2]
    title = figure_title(result, f"Weights by method and block, {model}")
    return heat_maps.by_method_and_block(title, result, shown, everything)


def by_fold(result: Result, shown: Shown, everything: bool = False) -> Figure:
    block, method = shown.describe(result).rpartition(", ")[0], result.chosen.method.label
    title = figure_title(result, f"{block}: the weights of each fold's {method} model")
    return heat_maps.across_folds(title, result, shown, everything)


def brain_title(result: Result, where: str, weights: WeightMap, look: Look) -> str:
    drawn, total = len(weights.drawn(look)), len(weights.values)
    count = f"the top {drawn} of {total} regions" if drawn < total else counted(total, "region")
    if look.in_all_folds:
        count = f"{drawn} of {total} regions, selected in all folds"
    if look.threshold:
        count += f", from {weights.scale.text(look.threshold * weights.scale.high)} up"
    return figure_title(result, f"{where}: {count if total else 'no region was selected'}")


def proteins(rows: Sequence[Row]) -> list[Row]:
    """Whatever is not a brain region, largest weight first."""
    return sorted((row for row in rows if not row.region), key=lambda row: -abs(row.weight))


def interactions(result: Result, shown: Shown, every: Sequence[Row], network: Network) -> Figure:
    rows = match_proteins(network, result.cohort, proteins(every))
    scale = scale_for(Quantity.WEIGHT, [row.weight for row in rows.values()], is_combined(every))
    where = replace(shown, quantity=Quantity.WEIGHT).describe(result)
    matched = {row.key for row in rows.values()}
    absent = [row.label for row in proteins(every) if row.weight and row.key not in matched]
    note = f" Selected, but not drawn: {listing(absent, 4)}." * bool(absent)
    title = figure_title(result, f"{where}: known interactions")
    return NetworkFigure(title, network, rows, scale, note)
