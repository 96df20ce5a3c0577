"""Gene, regions and diagnosis, with a line for each link that was detected."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont

from dgapp.figures import style
from dgapp.figures.figure import Figure
from dgapp.parts.charts import ChainChart, ChainRow

_HEADINGS = {
    "gene only": ("The {} only", style.group_colour(1)),
    "intermediate": ("Linked to both", style.group_colour(3)),
    "disease only": ("Diagnosis only", style.group_colour(0)),
}
_NOTE = "“Only” means that the joint test did not confirm both links, not that one is absent."
_MOST = 7  # of each kind
_HALF, _END = 0.36, 0.74  # where lines meet the names, and the two ends


class ChainFigure(Figure):
    def __init__(self, chart: ChainChart) -> None:
        super().__init__(chart.title, _NOTE)
        self.view = self.body.addViewBox(enableMouse=False, enableMenu=False, invertY=True)
        self.rows: dict[float, ChainRow] = {}
        self._labels: dict[str, pg.TextItem] = {}
        y, lines = 0.0, []
        for verdict, (heading, colour) in _HEADINGS.items():
            own = [link for link in chart.rows if link.verdict == verdict]
            more = f"top {_MOST} of " if len(own) > _MOST else ""
            count = f"{more}{len(own) or 'none'}"
            self._write(f"{heading.format(chart.kind)}: {count}", 0, y, bold=True)
            for link in own[:_MOST]:
                self.rows[y := y + 1] = link
                self._labels[link.feature.key] = self._write(link.feature.label, 0, y)
                sides = {"gene only": [-1], "disease only": [1]}.get(verdict, [-1, 1])
                lines += [(side, y, colour) for side in sides]
            y += 1.4
        middle = (y - 1.4) / 2
        for side, height, colour in lines:
            self.view.addItem(
                style.line([side * _HALF, side * _END], [height, middle], colour, 1.6)
            )
        self._write(style.shortened(chart.target, 16), -_END, middle, bold=True, anchor=1)
        self._write("Diagnosis", _END, middle, bold=True, anchor=0)
        margin = max(0.7, (14 - y) / 2)
        self.view.setRange(xRange=(-1.15, 1.15), yRange=(-margin, y - 1.4 + margin), padding=0)
        self._lines = y - 1.4 + 2 * margin
        self.view.sigResized.connect(self._fit)

    def _write(self, text: str, x: float, y: float, bold: bool = False, anchor: float = 0.5) -> Any:
        text = text if bold else style.shortened(text, 30)
        item = style.write(self.view, text, self.theme.ink, x, y, (anchor, 0.5))
        font = QFont()
        font.setBold(bold)
        item.setFont(font)
        return item

    def _fit(self) -> None:
        """Make the type smaller where the lines would otherwise touch."""
        share = min(1, self.view.height() / self._lines / (0.95 * self.fontMetrics().height()))
        for item in self.view.addedItems:
            if isinstance(item, pg.TextItem):
                font = item.textItem.font()
                font.setPointSizeF(max(5, QFont().pointSizeF() * share))
                item.setFont(font)

    def _link_at(self, point: QPointF) -> ChainRow | None:
        at = self.view.mapSceneToView(point)
        near = (link for y, link in self.rows.items() if abs(y - at.y()) < 0.5)
        return next(near, None) if abs(at.x()) < _HALF else None

    def describe(self, point: QPointF) -> str:
        return link.description if (link := self._link_at(point)) else ""

    def click(self, point: QPointF) -> None:
        if link := self._link_at(point):
            self.picked.emit(link.feature.key)

    def select(self, chosen: Any) -> None:
        for key, item in self._labels.items():
            item.setColor(self.theme.accent if chosen and chosen.key == key else self.theme.ink)
