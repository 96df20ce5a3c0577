"""Weights by method and block, and across folds: the DGMM paper's Fig. 4 and 6."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from dgapp.core.arrays import Floats
from dgapp.crossval.features import Row, row_names
from dgapp.figures import style
from dgapp.figures.axes import Axis, name_columns
from dgapp.figures.bars import MOST, RowsFigure
from dgapp.figures.boxes import Boxes
from dgapp.figures.scale import Scale
from dgapp.parts.csv_text import Rows


def cells(values: Floats, scale: Scale, drawn: np.ndarray) -> Boxes:
    """Return the cells as rectangles, since viewers of PDF and SVG would blur an image."""
    rows, columns = np.nonzero(drawn)
    height = 0.92 if len(values) <= 2 * MOST else max(1, len(values) / 250)  # a hairline at least
    colours = scale.colours(values[drawn]).tolist()
    return Boxes(columns - 0.48, rows - height / 2, 0.96, height, colours)


def matrix_rows(corner: str, rows: Sequence[str], columns: Sequence[str], values: Floats) -> Rows:
    """Return a heat map's numbers as a table."""
    return [
        [corner, *columns],
        *([name, *own] for name, own in zip(rows, values.tolist(), strict=True)),
    ]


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
        tallest = style.name_ticks(self.plot, "left", ticks) + 4
        self.row_height = tallest * min(1, MOST / len(rows))
        self.plot.getAxis("left").setStyle(tickLength=4 if many else 0)
        self.plot.getAxis("left").setTickPen(pg.mkPen(self.theme.ink, cosmetic=False))
        name_columns(self.plot, columns)
        if self.values.any():
            self.plot.addItem(cells(self.values, scale, self.values != 0))
        self.plot.setXRange(-0.5, len(columns) - 0.5, padding=0)
        self.plot.setYRange(-0.5, max(len(rows), 0 if self.theme.printed else 6) - 0.5, padding=0)
        if groups:
            each = len(columns) // len(groups)
            self.plot.setAxisItems({"top": Axis("top")})
            middles = [((k + 0.5) * each - 0.5, group) for k, group in enumerate(groups)]
            style.name_ticks(self.plot, "top", middles)
            for k in range(1, len(groups)):
                self.plot.addItem(pg.InfiniteLine(k * each - 0.5, pen=pg.mkPen(self.theme.muted)))
        self.add_colour_bar(scale)

    def body_height(self, width: float) -> float:
        return super().body_height(width) + (24 if self._groups else 0)

    def _column_name(self, j: int) -> str:
        group = self._groups[j * len(self._groups) // len(self.columns)] if self._groups else ""
        return f"{group} {self.columns[j]}".strip()

    def numbers(self) -> Rows:
        columns = [*map(self._column_name, range(len(self.columns)))]
        return matrix_rows(self._scale.name, self._names, columns, self.values)

    def describe(self, point: QPointF) -> str:
        i, j = self.row_at(point), round(self.plot.vb.mapSceneToView(point).x())
        if i is None or not 0 <= j < len(self.columns):
            return "" if i is None else self._names[i]
        return f"{self._names[i]}, {self._column_name(j)}: {self._scale.text(self.values[i, j])}"
