"""The result tabs of DSCCA and its baselines."""

import numpy as np
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from dgapp.core.cohort import Side
from dgapp.core.result import CanonicalResult
from dgapp.figures.bars import MOST, WeightBars
from dgapp.figures.canonical import CanonicalFigure
from dgapp.reports.canonical_tables import marker_table
from dgapp.ui.table_view import TableView
from dgapp.ui.widgets import column, label, panel, row


class ScoresTab(QWidget):
    def __init__(self, result: CanonicalResult) -> None:
        super().__init__()
        self._result = result
        self.figure = CanonicalFigure(result.cohort)
        self.fold, self.method = QComboBox(), QComboBox()
        self.fold.addItems([model.curve.label for model in result.chosen.fold_models])
        self.fold.addItem("Everyone, as held out")
        self.fold.setAccessibleName("Fold to show")
        self.method.addItems([outcome.method.label for outcome in result.methods])
        self.method.setCurrentText(result.chosen.method.label)
        self.method.setAccessibleName("Method to show")
        self._note = label(role="muted")
        methods = [label("Method", "heading"), self.method] * (len(result.methods) > 1)
        side = panel(column(*methods, label("People", "heading"), self.fold, self._note, None))
        side.setFixedWidth(260)
        self.setLayout(row(self.figure, side, grow=self.figure, margin=10))
        self.fold.currentIndexChanged.connect(self._draw)
        self.method.currentIndexChanged.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        result, fold = self._result, self.fold.currentIndex()
        outcome = result.methods[self.method.currentIndex()]
        link, r = outcome.overall, f"{'partial ' * result.partial}r"
        if fold < len(outcome.fold_models):
            scores, held_out = outcome.fold_models[fold].scores, result.folds == fold
            numbers = f"held-out {r} = {link.r[fold]:z.2f}, training {link.train_r[fold]:z.2f}"
            note = (
                "The model was fitted to the hollow points, so they always look good. Judge it by "
                "the solid ones, which it had not seen."
            )
        else:
            scores, held_out = outcome.held_out, np.ones(len(result.cohort), dtype=bool)
            numbers = f"mean held-out {r} = {link.r.mean():z.2f}"
            note = "Each person is scored by the one fold's model that had not seen them."
        title = f"{outcome.method.label}, {self.fold.currentText().lower()}: "
        title += numbers if scores.any() else "nothing selected"
        self.figure.show_scores(
            scores, held_out, "Simulated data. " * result.cohort.simulated + title
        )
        self._note.setText(
            "Each point is a person. A score is the weighted sum of one side's measures, in "
            "standard deviations. Points along a rising line mean that the sides change together."
            f"\n\n{note}"
        )


class MarkersTab(QWidget):
    """One side's weights, as ranked bars and a table."""

    def __init__(self, result: CanonicalResult, side: Side) -> None:
        super().__init__()
        self._result, self._side = result, side
        self.common = QCheckBox("Only the markers common to all folds")
        self.bars, self.table = WeightBars("Weight", result.cohort.simulated), TableView()
        self._heading, self._count = label(role="heading"), label(role="heading")
        legend = label(
            "Red raises this side's score as the measure rises. Blue lowers it.", "muted"
        )
        if result.chosen.method.guided and result.chosen.separates:
            first, *_, last = result.cohort.groups
            legend.setText(f"{legend.text()} The scores rise from {first} towards {last}.")
        footnote = label(
            "Weights are for z-scored measures, from the model fitted to everyone. Folds counts "
            "the cross-validation models that also selected the measure. They share most of "
            "their people, so a chance finding can recur in all. A weight is not a test.",
            "muted",
        )
        layout = row(margin=10)
        layout.addLayout(column(self._heading, self.bars, legend, grow=self.bars), 1)
        layout.addLayout(
            column(row(self._count, self.common, grow=self._count), self.table, footnote), 1
        )
        self.setLayout(layout)
        self.common.toggled.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        result, side = self._result, self._side
        folds, common = len(result.chosen.fold_models), self.common.isChecked()
        markers = [m for m in result.markers(side) if (m.folds == folds if common else m.weight)]
        several = sum(block.side == side for block in result.cohort.blocks) > 1
        names = [f"{m.block}: {m.feature.label}" if several else m.feature.label for m in markers]
        self.bars.show_weights(names[:MOST], [marker.weight for marker in markers[:MOST]], True)
        table = marker_table(result, side, markers)
        self.table.show_table(table)
        self._count.setText(table.title)
        heading = (
            f"The {min(MOST, len(markers))} largest weights of {result.cohort.side_name(side)}"
        )
        self._heading.setText(heading if markers else "Nothing selected")
