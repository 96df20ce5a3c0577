"""Weights by method and block, and across folds: the DGMM paper's Fig. 4 and 6."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from dgapp.core.arrays import Floats
from dgapp.crossval.features import Row, row_names
from dgapp.figures import style, themes
from dgapp.figures.bars import MOST, RowsFigure
from dgapp.figures.figure import Scale


def cells(values: Floats, scale: Scale, drawn: np.ndarray) -> pg.BarGraphItem:
    """Return the cells as rectangles, since viewers of PDF and SVG would blur an image."""
    rows, columns = np.nonzero(drawn)
    brushes = [pg.mkBrush(*colour) for colour in scale.colours(values[drawn]).tolist()]
    height = 0.92 if len(values) <= 2 * MOST else max(1, len(values) / 250)  # a hairline at least
    pen = pg.mkPen(None)
    return pg.BarGraphItem(x=columns, y=rows, width=0.96, height=height, brushes=brushes, pen=pen)


class UprightAxis(pg.AxisItem):
    """Names that read upwards."""

    def __init__(self, names: Sequence[str], letters: int = 16) -> None:
        super().__init__("bottom", pen=pg.mkPen(themes.current.faded, cosmetic=False))
        self._names = [style.shortened(name, letters) for name in names]
        self._ink = QColor(themes.current.ink)
        self.setTicks([])
        self.setHeight(max(map(QFontMetrics(QFont()).horizontalAdvance, self._names)) + 8)

    def paint(self, painter: QPainter, *_: Any) -> None:
        step, font = self.width() / len(self._names), QFont()
        font.setPointSizeF(font.pointSizeF() * min(1, step / 13))
        painter.setFont(font)
        painter.setPen(self._ink)
        painter.rotate(-90)
        side = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        for number, name in enumerate(self._names):
            place = QRectF(-self.height(), (number + 0.5) * step - 15, self.height() - 4, 30)
            painter.drawText(place, side, name)


class WeightGrid(RowsFigure):
    """`values` is rows by columns. Of many rows, only the largest that fit are named."""

    def __init__(
        self,
        title: str,
        rows: Sequence[Row],
        columns: Sequence[str],
        values: Floats,
        scale: Scale,
        everything: bool,
        groups: Sequence[str] = (),
    ) -> None:
        totals = np.abs(values).sum(axis=1)
        kept, selected = np.argsort(-totals, kind="stable"), np.count_nonzero(totals)
        kept = kept if everything else kept[: np.clip(selected, 1, MOST)]
        rows, values = [rows[i] for i in kept], values[kept]
        many = len(rows) > MOST
        order = sorted(range(len(rows)), key=lambda i: min(rows[i].places) if many else i)
        names = row_names(rows)
        self._names, self.columns = [names[i] for i in order], columns
        self.values, self._scale, self._groups = values[order], scale, groups
        note = "Blank: not selected."
        if many:
            note += " In the order of the files, with some named."
        if selected > len(rows):
            note += f" These are the largest {MOST} of {selected:,} that any model selected."
        super().__init__(title, note, [rows[i].key for i in order])
        ticks: list[tuple[float, str]] = []
        for place in np.argsort(order).tolist():
            if all(abs(place - other) >= len(rows) / MOST for other, _ in ticks):
                ticks.append((place, self._names[place]))
        style.name_ticks(self.plot, "left", ticks)
        self.plot.getAxis("left").setStyle(tickLength=4 if many else 0)
        self.plot.getAxis("left").setTickPen(pg.mkPen(self.theme.ink, cosmetic=False))
        if sum(len(name) + 2 for name in columns) > 56:  # they would run into each other
            self.plot.setAxisItems({"bottom": UprightAxis(columns)})
        else:
            style.name_ticks(self.plot, "bottom", list(enumerate(columns)))
        if self.values.any():
            self.plot.addItem(cells(self.values, scale, self.values != 0))
        self.plot.setXRange(-0.5, len(columns) - 0.5, padding=0)
        self.plot.setYRange(-0.5, max(len(rows), 6) - 0.5, padding=0)
        if groups:
            each = len(columns) // len(groups)
            self.plot.showAxis("top")
            self.plot.getAxis("top").setPen(pg.mkPen(self.theme.faded, cosmetic=False))
            middles = [((k + 0.5) * each - 0.5, group) for k, group in enumerate(groups)]
            style.name_ticks(self.plot, "top", middles)
            for k in range(1, len(groups)):
                self.plot.addItem(pg.InfiniteLine(k * each - 0.5, pen=pg.mkPen(self.theme.muted)))
        self.add_colour_bar(scale)

    def describe(self, point: QPointF) -> str:
        i, j = self.row_at(point), round(self.plot.vb.mapSceneToView(point).x())
        if i is None or not 0 <= j < len(self.columns):
            return "" if i is None else self._names[i]
        group = self._groups[j * len(self._groups) // len(self.columns)] if self._groups else ""
        where = f"{group} {self.columns[j]}".strip()
        return f"{self._names[i]}, {where}: {self._scale.text(self.values[i, j])}"
