"""The weights as bars, by method and block, across folds, and as a table."""

from PySide6.QtWidgets import QCheckBox

from dgapp.core.features import Shown, is_combined
from dgapp.core.result import CanonicalResult
from dgapp.figures import heat_maps
from dgapp.figures.bars import MOST, BarsFigure
from dgapp.figures.figure import EmptyFigure, Figure
from dgapp.figures.weight_maps import scale_for
from dgapp.reports import canonical_tables, regression_tables
from dgapp.reports.feature_table import meaning, score_name
from dgapp.ui.results.focus import Focus
from dgapp.ui.results.gallery import Gallery, Plate
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import Later

_NOTHING = "The model selected nothing. Lower the sparsity, or let it be tuned."


def weights_tab(focus: Focus) -> Gallery:
    result, everything = focus.result, QCheckBox("Every measure")

    def bars() -> Figure:
        quantity, where = focus.shown.quantity, focus.shown.describe(result)
        rows = [row for row in focus.rows if row.value(quantity)]
        if not rows:
            return EmptyFigure(focus.title(where), _NOTHING)
        scale = scale_for(quantity, [rows[0].value(quantity)], is_combined(focus.rows))
        count = f"the largest {MOST} of {len(rows):,}" if len(rows) > MOST else f"all {len(rows)}"
        return BarsFigure(
            focus.title(f"{where}: {count}"),
            rows,
            quantity,
            scale,
            meaning(result, quantity, scale),
        )

    def by_method() -> Figure:
        model = Shown(model=focus.shown.model).describe(result).rpartition(", ")[2]
        title = focus.title(f"Weights by method and block, {model}")
        return heat_maps.by_method_and_block(title, result, focus.shown, everything.isChecked())

    def by_fold() -> Figure:
        block = focus.shown.describe(result).rpartition(", ")[0]
        title = focus.title(
            f"{block}: the weights of each fold's {result.chosen.method.label} model"
        )
        return heat_maps.across_folds(title, result, focus.shown, everything.isChecked())

    signs = f"Red raises {score_name(result)} as the measure rises, and blue lowers it."
    if isinstance(result, CanonicalResult):
        table = canonical_tables.weight_table(result)
        if result.chosen.method.guided and result.chosen.separates:
            first, *_, last = result.cohort.groups
            signs += f" The scores rise from {first} towards {last}."
    else:
        table = regression_tables.weight_table(result)
    alone = " To see other methods here, tick “Compare with baselines” under Model."
    plates = [
        Plate(
            "Largest",
            bars,
            "A weight is not a test: a measure can get one just to cancel others' noise. Its "
            "loading says how closely it follows the score.",
            linked=True,
        ),
        Plate(
            "By method", by_method, signs + alone * (len(result.methods) == 1), [everything], True
        ),
        Plate(
            "Across folds",
            by_fold,
            "A stable finding has a weight in every fold. But the folds share most of their "
            "people, so a chance finding can recur too.",
            [everything],
            True,
        ),
        Plate("Table", Later(lambda: titled_table(table, whole=False))),
    ]
    gallery = Gallery(focus, plates)
    everything.toggled.connect(gallery.redraw)
    return gallery
