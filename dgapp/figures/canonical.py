"""One canonical variable against the other, by diagnosis: the DSCCA paper's Fig. 2."""

import html

import pyqtgraph as pg

from dgapp.core.arrays import Floats, Mask
from dgapp.core.cohort import Cohort
from dgapp.figures import style

_SYMBOLS = ("o", "s", "t1", "d", "p")  # five shapes and six colours tell thirty groups apart


class CanonicalFigure(pg.GraphicsLayoutWidget):
    def __init__(self, cohort: Cohort) -> None:
        super().__init__()
        self.setBackground(style.PAPER)
        self.setAccessibleName("One side's score against the other's, by diagnosis")
        self._cohort = cohort
        self._title = self.addLabel("", 0, 0, color=style.INK)
        self.plot = self.addPlot(1, 0)
        x, y = (f"{cohort.side_name('X')} score (Xu)", f"{cohort.side_name('Y')} score (Yv)")
        style.style_plot(self.plot, x, y)
        self.plot.getAxis("left").setWidth(60)
        legend = pg.LegendItem(labelTextColor=style.INK, colCount=1 + len(cohort.groups) // 12)
        self.training, self.held_out = [], []
        for number, group in enumerate(cohort.groups):
            colour, symbol = style.group_colour(number), _SYMBOLS[number % len(_SYMBOLS)]
            hollow, solid = _markers(colour, symbol)
            self.training.append(hollow)
            self.held_out.append(solid)
            legend.addItem(solid, html.escape(group))
        for item in (*self.training, *self.held_out):
            self.plot.addItem(item)
        for item, name in zip(_markers(style.MUTED, "o"), ("Training", "Held out"), strict=True):
            legend.addItem(item, name)
        legend.setEnabled(False)  # or a click on it would hide a group
        self.legend = legend
        box = self.addViewBox(1, 1, enableMouse=False, enableMenu=False)
        box.setFixedWidth(legend.boundingRect().width() + 10)
        legend.setParentItem(box)
        legend.anchor((0, 0), (0, 0))

    def show_scores(self, scores: Floats, held_out: Mask, title: str) -> None:
        self._title.setText(html.escape(title))
        for number, items in enumerate(zip(self.training, self.held_out, strict=True)):
            for item, rows in zip(items, (~held_out, held_out), strict=True):
                item.setData(*scores[rows & (self._cohort.diagnosis == number)].T)
        low, high = scores.min(axis=0) - 0.2, scores.max(axis=0) + 0.2
        self.plot.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]))


def _markers(colour: str, symbol: str) -> tuple[pg.ScatterPlotItem, pg.ScatterPlotItem]:
    hollow = pg.ScatterPlotItem(symbol=symbol, size=7, pen=pg.mkPen(colour), brush=pg.mkBrush(None))
    solid = pg.ScatterPlotItem(symbol=symbol, size=12, pen=pg.mkPen(style.INK), brush=colour)
    return hollow, solid
