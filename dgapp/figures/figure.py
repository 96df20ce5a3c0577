"""What every figure has: a title above it, and room for a note and a colour bar below."""

import html
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QLinearGradient, QPainter

from dgapp.figures import style, themes
from dgapp.parts.tables import weight_text

_Entries = Iterable[tuple[Any, str]]
_CENTRED = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap


class Text(pg.GraphicsWidget):
    """Plain, centred text that wraps, where pyqtgraph's label would be HTML and overflow."""

    def __init__(self, text: str = "", colour: str = "", bold: bool = False) -> None:
        super().__init__()
        self.text, self._colour, self._font = text, QColor(colour or themes.current.muted), QFont()
        self._font.setBold(bold)
        self.setMinimumWidth(0)
        self.setPreferredWidth(0)
        self.geometryChanged.connect(self._fit)
        self._fit()

    def set_text(self, text: str) -> None:
        self.text = text
        self._fit()
        self.update()

    def _fit(self) -> None:
        room = QRectF(0, 0, self.width() if self.width() > 60 else 1e4, 0)
        height = QFontMetricsF(self._font).boundingRect(room, _CENTRED, self.text).height()
        if (wanted := round(height + 1) if self.text else 0) != self.maximumHeight():
            self.setFixedHeight(wanted)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self._font)
        painter.setPen(self._colour)
        painter.drawText(self.rect(), _CENTRED, self.text)


@dataclass(frozen=True)
class Scale:
    """Colours for values. With a negative `low` it diverges from zero."""

    name: str
    low: float
    high: float
    percent: bool = False
    muted: bool = False  # grey, for values that may be noise

    @property
    def colour_map(self) -> pg.ColorMap:
        if self.muted:
            return style.MUTED_DIVERGING if self.low == -self.high else style.MUTED_SEQUENTIAL
        return style.DIVERGING if self.low == -self.high else style.SEQUENTIAL

    def colours(self, values: ArrayLike) -> NDArray[np.uint8]:
        return self.colour_map.map((np.asarray(values) - self.low) / (self.high - self.low))

    def opacity(self, value: float) -> float:
        """Return how far a value's colour hides the anatomy: not at all near zero."""
        return min(1.0, abs(value) / (0.5 * self.high))

    def text(self, value: float) -> str:
        largest = max(abs(self.low), abs(self.high))
        return f"{value:.0%}" if self.percent else weight_text(value, largest)


@dataclass(frozen=True)
class Classes(Scale):
    """A colour for each of a few classes, whose values are 1, 2 and so on."""

    members: tuple[tuple[str, str], ...] = ()  # each one's name and colour

    def colours(self, values: ArrayLike) -> NDArray[np.uint8]:
        table = np.array([pg.mkColor(colour).getRgb() for _, colour in self.members], np.uint8)
        return table[np.asarray(values, dtype=np.intp) - 1]

    def opacity(self, value: float) -> float:
        return 1

    def text(self, value: float) -> str:
        return self.members[int(value) - 1][0]


class ColourBar(pg.GraphicsWidget):
    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self.colour_scale, self._theme = scale, themes.current
        self._metrics = QFontMetricsF(QFont())
        self.setFixedHeight(round(self._metrics.height()) + 18)

    def paint(self, painter: QPainter, *_: Any) -> None:
        scale, line = self.colour_scale, self._metrics.height()
        if isinstance(scale, Classes):
            self._paint_key(painter, scale)
            return
        name = self._metrics.horizontalAdvance(scale.name) + 30
        width = max(80.0, min(280.0, self.width() - name - 40))
        bar = QRectF((self.width() - width - name) / 2 + name, 4, width, 11)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for position, colour in zip(*scale.colour_map.getStops(pg.ColorMap.QCOLOR), strict=True):
            gradient.setColorAt(position, colour)
        painter.setPen(pg.mkPen(self._theme.faded, cosmetic=False))
        painter.setBrush(gradient)
        painter.drawRect(bar)
        painter.setFont(QFont())
        painter.setPen(QColor(self._theme.ink))
        painter.drawText(QRectF(bar.left() - name, 9 - line / 2, name, line), scale.name)
        painter.setPen(QColor(self._theme.muted))
        for share in (0, 0.5, 1):
            place = QRectF(bar.left() + share * width - 50, bar.bottom() + 2, 100, line)
            value = scale.low + share * (scale.high - scale.low)
            painter.drawText(place, _CENTRED, scale.text(value))

    def _paint_key(self, painter: QPainter, classes: Classes) -> None:
        widths = [self._metrics.horizontalAdvance(name) + 30 for name, _ in classes.members]
        x, line = max(0, (self.width() - sum(widths)) / 2), self._metrics.height()
        painter.setFont(QFont())
        painter.setPen(QColor(self._theme.ink))
        for (name, colour), width in zip(classes.members, widths, strict=True):
            painter.fillRect(QRectF(x, 8, 12, 12), QColor(colour))
            painter.drawText(QRectF(x + 17, 14 - line / 2, width, line), name)
            x += width


class Figure(pg.GraphicsLayoutWidget):
    """It is drawn in the theme of the moment when it is made."""

    picked = Signal(object)  # what the user clicked on: a feature's key, or a region
    hovered = Signal(str)  # what is under the pointer, in words

    def __init__(self, title: str, note: str = "") -> None:
        super().__init__()
        self.theme = themes.current
        self.setBackground(self.theme.paper)
        self.setAntialiasing(True)
        self.setAccessibleName(title)
        self.ci.setContentsMargins(8, 6, 8, 4)
        self.ci.setSpacing(2)
        self.title, self.note = Text(title, self.theme.ink, bold=True), Text(note)
        self.colour_bar: ColourBar | None = None
        self.addItem(self.title, 0, 0)
        self.body = self.addLayout(1, 0)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(2)
        self.addItem(self.note, 3, 0)
        self.scene().sigMouseClicked.connect(lambda event: self.click(event.scenePos()))
        self.scene().sigMouseMoved.connect(lambda point: self.hovered.emit(self.describe(point)))

    def add_colour_bar(self, scale: Scale) -> None:
        self.colour_bar = ColourBar(scale)
        self.addItem(self.colour_bar, 2, 0)

    def add_plot(self, bottom: str = "", left: str = "", row: int = 0, column: int = 0) -> Any:
        """Return a new, static plot. pyqtgraph reads its labels as HTML, so they are escaped."""
        plot = self.body.addPlot(row, column, enableMenu=False)
        plot.setMouseEnabled(x=False, y=False)
        plot.hideButtons()
        plot.layout.setContentsMargins(2, 6, 14, 2)
        for side, label in (("bottom", bottom), ("left", left)):
            axis = plot.getAxis(side)
            axis.setPen(pg.mkPen(self.theme.faded, cosmetic=False))
            axis.setTextPen(self.theme.muted)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, maxTextLevel=0, tickLength=4)
            if label:
                axis.setLabel(html.escape(style.shortened(label, 56)), color=self.theme.ink)
        # Otherwise the axes find their sizes while painting, which an export does only once.
        plot.getAxis("left").setWidth(62 if left else 44)
        plot.getAxis("bottom").setHeight(42 if bottom else 24)
        return plot

    def add_legend(self, entries: _Entries, row: int, column: int, columns: int = 1) -> Any:
        """Put a legend of items and their HTML names in a cell, and return that cell."""
        legend = pg.LegendItem(labelTextColor=self.theme.ink, colCount=columns)
        for item, name in entries:
            legend.addItem(item, name)
        legend.setEnabled(False)  # or a click on it would hide an item
        box = self.body.addViewBox(row, column, enableMouse=False, enableMenu=False)
        legend.setParentItem(box)
        legend.anchor((0, 0), (0, 0))
        box.setMinimumWidth(legend.boundingRect().width() + 6)
        return box

    def click(self, point: QPointF) -> None:
        """Emit `picked`, if something is there."""

    def describe(self, point: QPointF) -> str:
        return ""

    def select(self, chosen: Any) -> None:
        """Mark a feature's row, or none."""

    def leaveEvent(self, event: Any) -> None:
        super().leaveEvent(event)
        self.hovered.emit("")

    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # so that the page scrolls


class EmptyFigure(Figure):
    """Says why there is nothing to draw."""

    def __init__(self, title: str, why: str) -> None:
        super().__init__(title)
        for row in (0, 2):
            self.body.addItem(pg.GraphicsWidget(), row, 0)
        self.message = Text(why)
        self.body.addItem(self.message, 1, 0)


def data_point(view: pg.ViewBox, point: QPointF) -> QPointF | None:
    return view.mapSceneToView(point) if view.sceneBoundingRect().contains(point) else None
