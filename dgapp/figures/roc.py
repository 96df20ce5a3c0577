"""ROC curves of held-out people."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from dgapp.core.arrays import Floats
from dgapp.crossval.scores import Roc
from dgapp.figures import style
from dgapp.figures.figure import Figure


def mean_curve(roc: Roc) -> Floats:
    """Return the folds' mean sensitivity at each false positive rate. Its area is the mean AUC."""
    rates = np.unique(np.concatenate([curve[:, 0] for curve in roc.curves]))
    sides = np.clip(np.column_stack([rates - 1e-9, rates + 1e-9]).ravel(), 1e-12, 1 - 1e-12)
    heights = np.mean([np.interp(sides, *curve.T) for curve in roc.curves], axis=0)
    return np.vstack([[0, 0], np.column_stack([sides, heights]), [1, 1]])


class RocFigure(Figure):
    def __init__(self, title: str, rocs: Sequence[Roc], note: str) -> None:
        super().__init__(title, f"Thin lines are the folds, and thick ones their mean. {note}")
        plot = self.add_plot("1 − specificity", "Sensitivity", column=1)
        self.body.addItem(pg.GraphicsWidget(), 0, 0)  # a margin that centres the plot
        plot.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.02)
        for side in ("left", "bottom"):
            plot.getAxis(side).setTicks([[(k / 5, f"{k / 5:g}") for k in range(6)]])
        chance = pg.mkPen(self.theme.muted, style=Qt.PenStyle.DashLine)
        legend = []
        for roc, colour in zip(rocs, (self.theme.accent, "#d55e00"), strict=False):
            pale = pg.mkColor(colour)
            pale.setAlpha(70)
            for curve in roc.curves:
                plot.addItem(style.line(curve[:, 0], curve[:, 1], pale))
            line = plot.plot(*mean_curve(roc).T, pen=pg.mkPen(colour, width=2.5), antialias=True)
            auc = f"AUC {roc.auc.mean():.2f} ± {roc.auc.std(ddof=1):.2f}"
            legend.append((line, f"{html.escape(style.shortened(roc.score, 30))}<br>{auc}"))
        legend.append((plot.plot([0, 1], [0, 1], pen=chance, antialias=True), "Chance"))
        self._plot, self._legend_width = plot, self.add_legend(legend, 0, 2).minimumWidth()
        self.body.geometryChanged.connect(self._keep_square)

    def _keep_square(self) -> None:
        width = min(self.body.height() + 40, self.body.width() - self._legend_width - 8)
        spare = max(0, self.body.width() - width - self._legend_width - 8)
        self.body.layout.setColumnMaximumWidth(0, spare / 2)
        self.body.layout.setColumnPreferredWidth(0, spare / 2)
        self._plot.setMaximumWidth(width)
        self._plot.setPreferredWidth(width)
