"""Known interactions between the selected proteins: the DSCCA paper's Fig. 3b."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from dgapp.core.network import Network
from dgapp.crossval.features import Row
from dgapp.figures import style
from dgapp.figures.figure import Figure
from dgapp.figures.scale import Scale
from dgapp.parts.csv_text import Rows


def circle_order(network: Network) -> list[str]:
    """Order the proteins depth first along the surest interactions, so partners sit together."""
    partners: dict[str, list[str]] = {name: [] for name in network.proteins}
    for first, second, _ in sorted(network.edges, key=lambda edge: edge[2]):
        partners[first].append(second)
        partners[second].append(first)
    order: dict[str, None] = {}
    waiting = sorted(partners, key=lambda name: (len(partners[name]), name))
    while waiting:
        if (name := waiting.pop()) not in order:
            order[name] = None
            waiting += partners[name]
    return list(order)


class NetworkFigure(Figure):
    """On a circle, where no two names can overlap."""

    def __init__(
        self, title: str, network: Network, rows: Mapping[str, Row], scale: Scale, more: str
    ) -> None:
        note = "Interactions from STRING (string-db.org): the thicker the line, the surer."
        names = circle_order(network)
        weighted = [name in rows and rows[name].weight != 0 for name in names]
        hollow = " Hollow: not selected, or not matched to a measure by name."
        super().__init__(title, note + ("" if all(weighted) else hollow) + more)
        self._rows, self.view = rows, self.body.addViewBox(enableMouse=False, enableMenu=False)
        self.view.setAspectLocked()
        angles = math.pi / 2 - 2 * math.pi * (np.arange(len(names)) + 0.5) / len(names)
        points = np.column_stack([np.cos(angles), np.sin(angles)])
        self.places = dict(zip(names, points, strict=True))
        for first, second, confidence in network.edges:
            colour = pg.mkColor(self.theme.muted)
            colour.setAlphaF(0.25 + 0.5 * confidence)
            x, y = np.transpose([self.places[first], self.places[second]])
            self.view.addItem(style.line(x, y, colour, 0.5 + 3.5 * confidence**2))
        brushes = [
            pg.mkBrush(*scale.colours(rows[name].weight)) if has else pg.mkBrush(self.theme.paper)
            for name, has in zip(names, weighted, strict=True)
        ]
        self._size = size = min(18, 450 // len(names))
        pen = pg.mkPen(self.theme.ink)
        self.view.addItem(pg.ScatterPlotItem(pos=points, size=size, pen=pen, brush=brushes))
        gap = "\u00a0" * (1 + size // 8)  # clear of its circle, at any scale
        self._reach = np.zeros((len(names), 2))  # of each name beyond its point, in pixels
        for name, angle, (x, y) in zip(names, np.degrees(angles).tolist(), points, strict=True):
            left, label = x < 0, f"{gap}{name}{gap}"
            text = style.write(self.view, label, self.theme.ink, x, y, (float(left), 0.5))
            if len(names) > 12:
                text.setAngle(angle + 180 if left else angle)
            if len(names) > 55 and not self.theme.printed:
                font = text.textItem.font()
                font.setPointSizeF(font.pointSizeF() * 55 / len(names))
                text.setFont(font)
            along = np.abs(self.places[name]) if len(names) > 12 else np.array([1, 0])
            self._reach[names.index(name)] = along * text.boundingRect().width() + size
        self.view.sigResized.connect(self._fit)
        ring = pg.mkPen(style.SELECTED, width=3)
        self._mark = pg.ScatterPlotItem(size=size + 7, pen=ring, brush=pg.mkBrush(None))
        self.view.addItem(self._mark)
        self._scale, self._edges = scale, network.edges
        if any(weighted):
            self.add_colour_bar(scale)

    def body_height(self, width: float) -> float:
        return min(width, 240 + 5 * len(self.places))

    def numbers(self) -> Rows:
        return [["protein", "partner", "confidence"], *map(list, self._edges)]

    def _fit(self) -> None:
        """Show the largest circle that leaves room for its names."""
        half = np.array([self.view.width(), self.view.height()]) / 2
        outward = np.abs(list(self.places.values())).clip(1e-6)
        x, y = half / max(20, min(((half - self._reach) / outward).min(), half.min()))
        self.view.setRange(xRange=(-x, x), yRange=(-y, y), padding=0)

    def _protein_at(self, point: QPointF) -> str:
        for name, place in self.places.items():
            if (self.view.mapViewToScene(QPointF(*place)) - point).manhattanLength() < self._size:
                return name
        return ""

    def describe(self, point: QPointF) -> str:
        name = self._protein_at(point)
        if name not in self._rows:
            return f"{name}: no measure has this name" if name else ""
        row = self._rows[name]
        return f"{name}: {row.label}, weight {self._scale.text(row.weight)}"

    def click(self, point: QPointF) -> None:
        if (name := self._protein_at(point)) in self._rows:
            self.picked.emit(self._rows[name].key)

    def select(self, chosen: Any) -> None:
        names = [name for name, row in self._rows.items() if chosen and row.key == chosen.key]
        self._mark.setData(pos=np.reshape([self.places[name] for name in names], (-1, 2)))
