"""How well the models did, and how they were tuned and solved."""

from functools import partial

from PySide6.QtWidgets import QWidget

from dgapp.reports import model_figures
from dgapp.reports.result_tables import performance_tables, settings_table
from dgapp.reports.text_table import TextTable
from dgapp.ui.controls import Choice
from dgapp.ui.results.focus import Focus
from dgapp.ui.results.gallery import Gallery, Plate
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import Later, stacked


def _tables(*tables: TextTable) -> QWidget:
    return Later(lambda: stacked(*map(titled_table, tables)))


def performance_tab(focus: Focus) -> Gallery:
    result, names = focus.result, list(model_figures.metrics_of(focus.result))
    metric = Choice("Measure of performance", lambda _: gallery.redraw(), 16)
    metric.offer(names, names[0])
    help_ = (
        "Every method has the same folds, so one is better only if it wins along most thin lines."
        if len(result.methods) > 1
        else "To see other methods here, tick “Compare with baselines” under Model."
    )
    plates = [
        Plate("Tables", _tables(*performance_tables(result))),
        Plate(
            "Fold by fold",
            lambda: model_figures.fold_by_fold(result, metric.value),
            help_,
            [metric],
        ),
    ]
    gallery = Gallery(focus, plates)
    return gallery


def tuning_tab(focus: Focus) -> Gallery:
    result, names = focus.result, list(model_figures.tunings_of(focus.result))
    model = Choice("Model whose tuning to show", lambda _: gallery.redraw(), 14)
    model.offer(names, names[0])
    plates = [
        Plate(
            "Tuning",
            lambda: model_figures.tuning_surface(result, model.value),
            model_figures.tuning_help(result.analysis),
            [model],
        ),
        Plate(
            "Convergence",
            partial(model_figures.convergence, result),
            model_figures.convergence_help(result.analysis.canonical),
        ),
        Plate("Chosen settings", _tables(settings_table(result))),
    ]
    gallery = Gallery(focus, plates)
    return gallery
