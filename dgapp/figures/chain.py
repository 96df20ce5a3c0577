"""Gene, regions and diagnosis, with a line for each link that was detected."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont

from dgapp.figures import style
from dgapp.figures.figure import Figure
from dgapp.parts.charts import ChainChart, Named
from dgapp.parts.csv_text import Rows

_MOST_LINES = 24  # of names, which the groups share
_HALF, _END = 0.6, 1.04  # where lines meet the names, and the two ends


class ChainFigure(Figure):
    def __init__(self, chart: ChainChart) -> None:
        super().__init__(chart.title)
        self.view = self.body.addViewBox(enableMouse=False, enableMenu=False, invertY=True)
        self.rows: dict[float, Named] = {}
        self._labels: dict[str, pg.TextItem] = {}
        self.lines: list[tuple[int, float, str]] = []  # the side, the height and the colour
        self._chart, self._line = chart, style.line_height()
        y, most = 0.0, min(10, _MOST_LINES // len(chart.groups))
        for group in chart.groups:
            own, colour = group.members, style.verdict_colour(group.verdict)
            count = f"{f'top {most} of ' if len(own) > most else ''}{len(own) or 'none'}"
            self._write(f"{group.heading}: {count}", 0, y, bold=True)
            for member in own[:most]:
                text = style.wrapped(member.label, 0.48 * self.theme.width)
                more = text.count("\n") / 2
                self.rows[y := y + 1 + more] = member
                self._labels[member.key] = self._write(text, 0, y)
                sides = ((-1, group.to_target), (1, group.to_diagnosis))
                self.lines += [(side, y, colour) for side, linked in sides if linked]
                y += more
            y += 1.4
        middle = (y - 1.4) / 2
        widest = max(item.boundingRect().width() for item in self.view.addedItems)
        half = min(_HALF, 0.1 + 1.2 * widest / self.theme.width) if self.theme.printed else _HALF
        for side, height, colour in self.lines:
            self.view.addItem(style.line([side * half, side * _END], [height, middle], colour, 1.6))
        for side, name in ((-1, chart.target), (1, "Diagnosis")):
            self._write(name, side * (_END + 0.06), middle, bold=True).setAngle(90)
        margin = max(0.7, (max(14, style.text_width(chart.target, True) / self._line + 2) - y) / 2)
        self.view.setRange(xRange=(-1.15, 1.15), yRange=(-margin, y - 1.4 + margin), padding=0)
        self._height = y - 1.4 + 2 * margin
        if not self.theme.printed:
            self.view.sigResized.connect(self._fit)

    def _write(self, text: str, x: float, y: float, bold: bool = False) -> Any:
        item = style.write(self.view, text, self.theme.ink, x, y)
        item.setFont(style.font(bold))
        return item

    def body_height(self, width: float) -> float:
        return self._height * (self._line + 1)

    def numbers(self) -> Rows:
        groups = self._chart.groups
        return [
            ["measure", "linked to"],
            *([m.label, g.heading] for g in groups for m in g.members),
        ]

    def _fit(self) -> None:
        """Make the type smaller where the lines would otherwise touch."""
        share = min(1, self.view.height() / self._height / (0.95 * self.fontMetrics().height()))
        for item in self.view.addedItems:
            if isinstance(item, pg.TextItem):
                font = item.textItem.font()
                font.setPointSizeF(max(5, QFont().pointSizeF() * share))
                item.setFont(font)

    def _link_at(self, point: QPointF) -> Named | None:
        at = self.view.mapSceneToView(point)
        near = (link for y, link in self.rows.items() if abs(y - at.y()) < 0.5)
        return next(near, None) if abs(at.x()) < _HALF else None

    def describe(self, point: QPointF) -> str:
        return link.label if (link := self._link_at(point)) else ""

    def click(self, point: QPointF) -> None:
        if link := self._link_at(point):
            self.picked.emit(link.key)

    def select(self, chosen: Any) -> None:
        for key, item in self._labels.items():
            item.setColor(self.theme.accent if chosen and chosen.key == key else self.theme.ink)
