"""ROC curves of held-out people."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg

from dgapp.core.arrays import Floats
from dgapp.crossval.scores import Roc
from dgapp.figures import style
from dgapp.figures.keys import DASHES, LINE, Entry
from dgapp.figures.panels import PanelsFigure
from dgapp.parts.csv_text import Rows


def mean_curve(roc: Roc) -> Floats:
    """Return the folds' mean sensitivity at each false positive rate. Its area is the mean AUC."""
    rates = np.unique(np.concatenate([curve[:, 0] for curve in roc.curves]))
    sides = np.clip(np.column_stack([rates - 1e-9, rates + 1e-9]).ravel(), 1e-12, 1 - 1e-12)
    heights = np.mean([np.interp(sides, *curve.T) for curve in roc.curves], axis=0)
    return np.vstack([[0, 0], np.column_stack([sides, heights]), [1, 1]])


class RocFigure(PanelsFigure):
    """A square for each pair of groups, with a curve for each score."""

    def __init__(self, title: str, sets: Mapping[str, Sequence[Roc]], note: str) -> None:
        note = f"Thin lines are the folds, and thick ones their mean. {note}".strip()
        super().__init__(title, note, [*sets])
        self._sets, self.aucs = sets, list[pg.TextItem]()
        colours = self.theme.accent, "#d55e00"
        for number, rocs in enumerate(sets.values()):
            plot = self.add_unit_square(number, "1 − specificity", "Sensitivity")
            for below, (roc, colour) in enumerate([*zip(rocs, colours, strict=False)][::-1]):
                self._add_curves(plot, roc, colour, below)
        scores = zip(next(iter(sets.values())), colours, strict=False)
        entries = [Entry(roc.score, colour, LINE) for roc, colour in scores]
        self.add_key([*entries, Entry("Chance", self.theme.muted, DASHES)])

    def _add_curves(self, plot: Any, roc: Roc, colour: str, lines_below: int) -> None:
        # It is opaque, since a PDF has a transparent line as an outline, which is slow and large.
        pale = pg.ColorMap(None, [self.theme.paper, colour])[0.25]
        for curve in roc.curves:
            plot.addItem(fold := style.line(curve[:, 0], curve[:, 1], pale))
            fold.setZValue(-1)
        x, y = mean_curve(roc).T
        plot.addItem(style.line(x, y, colour, 2))
        auc = f"AUC {roc.auc.mean():.2f}"
        self.aucs.append(style.write(plot.vb, auc, colour, 1, 0, (1, 1 + 0.7 * lines_below)))

    def numbers(self) -> Rows:
        rows: Rows = [["groups", "score", "mean AUC", "1 minus specificity", "sensitivity"]]
        for name, rocs in self._sets.items():
            for roc in rocs:
                rows += ([name, roc.score, roc.auc.mean(), *at] for at in mean_curve(roc).round(6))
        return rows
