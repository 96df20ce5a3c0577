"""The largest weights as ranked bars."""

from collections.abc import Sequence

import pyqtgraph as pg

from dgapp.figures import style

MOST = 15
_LONGEST_LABEL = 38


class WeightBars(pg.PlotWidget):
    def __init__(self, quantity: str, simulated: bool) -> None:
        super().__init__(background=style.PAPER)
        self.setAccessibleName("The largest weights")
        plot = self.getPlotItem()
        style.style_plot(plot, quantity + " (simulated data)" * simulated)
        plot.layout.setContentsMargins(4, 8, 16, 4)
        plot.invertY()
        plot.getAxis("left").setStyle(tickLength=0)
        plot.getAxis("bottom").setStyle(maxTextLevel=0)

    def show_weights(self, labels: Sequence[str], values: Sequence[float], signed: bool) -> None:
        plot = self.getPlotItem()
        plot.clear()
        plot.getAxis("left").setTicks([list(enumerate(map(_shortened, labels)))])
        widths = (self.fontMetrics().horizontalAdvance(_shortened(text)) for text in labels)
        plot.getAxis("left").setWidth(max(widths, default=0) + 14)
        plot.setYRange(-0.6, max(len(values), 8) - 0.4, padding=0)
        if values:
            plot.setXRange(min(0, *values), max(0, *values))
            colours = [style.NEGATIVE if value < 0 else style.POSITIVE for value in values]
            brushes = colours if signed else [style.ACCENT] * len(values)
            rows, pen = range(len(values)), pg.mkPen(None)
            plot.addItem(
                pg.BarGraphItem(x0=0, width=values, y=rows, height=0.7, brushes=brushes, pen=pen)
            )


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
