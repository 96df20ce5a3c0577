"""The weights as bars, by method and block, across folds, and as a table."""

from PySide6.QtWidgets import QCheckBox

from dgapp.reports import weight_figures
from dgapp.reports.result_tables import weight_table
from dgapp.ui.results.focus import Focus
from dgapp.ui.results.gallery import Gallery, Plate
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import Later


def weights_tab(focus: Focus) -> Gallery:
    result, everything = focus.result, QCheckBox("Every measure")

    alone = " To see other methods here, tick “Compare with baselines” under Model."
    plates = [
        Plate(
            "Largest",
            lambda: weight_figures.bars(result, focus.shown, focus.rows),
            weight_figures.BARS_HELP,
            linked=True,
        ),
        Plate(
            "By method",
            lambda: weight_figures.by_method(result, focus.shown, everything.isChecked()),
            weight_figures.signs_help(result) + alone * (len(result.methods) == 1),
            [everything],
            True,
        ),
        Plate(
            "Across folds",
            lambda: weight_figures.by_fold(result, focus.shown, everything.isChecked()),
            weight_figures.FOLDS_HELP,
            [everything],
            True,
        ),
        Plate("Table", Later(lambda: titled_table(weight_table(result), whole=False))),
    ]
    gallery = Gallery(focus, plates)
    everything.toggled.connect(gallery.redraw)
    return gallery
