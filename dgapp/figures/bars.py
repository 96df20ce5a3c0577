"""The largest weights as ranked bars."""

from collections.abc import Sequence

import pyqtgraph as pg

from dgapp.core.ranking import Ranked
from dgapp.figures import style

MOST = 15
_LONGEST_LABEL = 38


class WeightBars(pg.PlotWidget):
    def __init__(self, ranked: Sequence[Ranked], signed: bool, simulated: bool) -> None:
        super().__init__(background=style.PAPER)
        self.setAccessibleName("The largest weights")
        plot, top = self.getPlotItem(), ranked[:MOST]
        quantity = "Weight" if signed else "Combined weight"
        style.style_plot(plot, quantity + " (simulated data)" * simulated)
        plot.layout.setContentsMargins(4, 8, 16, 4)
        plot.invertY()
        plot.setYRange(-0.6, max(len(top), 8) - 0.4, padding=0)
        plot.getAxis("left").setTicks(
            [[(i, _shortened(r.feature.label)) for i, r in enumerate(top)]]
        )
        plot.getAxis("left").setStyle(tickLength=0)
        plot.getAxis("bottom").setStyle(maxTextLevel=0)
        if top:
            values = [sum(row.weights.values()) if signed else row.size for row in top]
            colours = [style.NEGATIVE if value < 0 else style.POSITIVE for value in values]
            brushes = colours if signed else [style.ACCENT] * len(top)
            plot.addItem(
                pg.BarGraphItem(
                    x0=0,
                    width=values,
                    y=range(len(top)),
                    height=0.7,
                    brushes=brushes,
                    pen=pg.mkPen(None),
                )
            )


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
