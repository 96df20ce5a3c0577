"""The axes of a plot."""

import math
import re
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QTextOption
from PySide6.QtWidgets import QGraphicsTextItem

from dgapp.figures import style, themes
from dgapp.parts.charts import Ticks

_TITLE_LINE, _TITLE_LINE_ON_SCREEN = 210, 150  # the most pixels in a line of an upright title


class Axis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        theme = themes.current
        line = pg.mkPen(theme.muted if theme.printed else theme.faded, cosmetic=False, width=0.8)
        super().__init__(side, pen=line, textPen=theme.muted)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=1, maxTextLevel=0, tickLength=4, tickFont=style.font())

    def tickStrings(self, *arguments: Any) -> list[str]:
        return [re.sub("^-", "−", text) for text in super().tickStrings(*arguments)]

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        """Leave out a number that would run into an earlier one. Names have no tick, and stay."""
        specs = super().generateDrawSpecs(painter)
        if not specs or not self.style["tickLength"]:
            return specs
        kept: list[Any] = []
        for place, *text in specs[2]:
            if not any(place.adjusted(-3, 0, 3, 0).intersects(other) for other, *_ in kept):
                kept.append((place, *text))
        return *specs[:2], kept

    def paint(self, painter: QPainter, *_: Any) -> None:
        """Paint directly. pyqtgraph goes through a recording, which a PDF would rescale."""
        painter.setFont(self.style["tickFont"])
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)


class LeftAxis(Axis):
    """Its title reads upwards, and wraps to the plot's height. pyqtgraph's label would overflow."""

    def __init__(self, title: str) -> None:
        super().__init__("left")
        self._words = title
        self._longest = _TITLE_LINE if themes.current.printed else _TITLE_LINE_ON_SCREEN
        self.title = QGraphicsTextItem(self)
        self.title.setFont(style.font())
        self.title.setDefaultTextColor(QColor(themes.current.ink))
        self.title.setRotation(-90)
        self.title.document().setDocumentMargin(0)
        self.title.document().setDefaultTextOption(QTextOption(Qt.AlignmentFlag.AlignHCenter))
        self.make_room(style.text_width("−0.00") + 8)
        self.geometryChanged.connect(self._fit)

    def make_room(self, for_ticks: float) -> None:
        """Keep so many pixels beside the title."""
        self.for_ticks = for_ticks
        self._fit()

    def line_up_with(self, other: "LeftAxis") -> None:
        self.make_room(other.maximumWidth())
        other.widthChanged.connect(lambda: self.make_room(other.maximumWidth()))

    def _fit(self) -> None:
        room = min(self._longest, self.parentItem().height()) if self.height() else self._longest
        self.title.setPlainText(style.wrapped(self._words, room, self.title.font()))
        self.title.setTextWidth(-1)
        length, depth = (box := self.title.boundingRect()).width(), box.height()
        self.title.setTextWidth(length + 1)  # within which its lines are centred
        self.title.setPos(0, round(max((self.height() + length) / 2, length - self.y())))
        self.setWidth(self.for_ticks + (depth + 4 if self._words else 0))


class ColumnAxis(Axis):
    """Names under columns: level if they fit, and otherwise upright."""

    def __init__(self, names: Sequence[str], room: float) -> None:
        """`room` is the width that the columns should have, until they are laid out."""
        super().__init__("bottom")
        self._names, self._font = names, style.font()
        self.setTextPen(themes.current.ink)
        self.setStyle(tickLength=0, hideOverlappingLabels=False)
        self._fit(room)
        self.widthChanged.connect(lambda: self._fit(self.width()))

    def _fit(self, room: float) -> None:
        metrics, each = QFontMetricsF(self._font), room / len(self._names)

        def lines(width: float) -> list[str]:
            return [style.wrapped(name, width, self._font) for name in self._names]

        def size(names: list[str]) -> QSizeF:
            return reduce(QSizeF.expandedTo, (metrics.size(0, name) for name in names))

        needed = size(level := lines(math.inf))
        if needed.width() + 6 < each:
            self._upright = []
            self.setTicks([[*enumerate(level)]])
            self.setHeight(needed.height() + 8)
        else:
            across = max(1, int(each / metrics.lineSpacing()))
            self._upright = lines(max(110, 1.25 * needed.width() / across))
            self.setTicks([])
            self.setHeight(size(self._upright).width() + 8)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not self._upright:
            return super().paint(painter)
        step = self.width() / len(self._upright)
        painter.setFont(self._font)
        painter.setPen(self.textPen())
        painter.rotate(-90)
        side = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        for number, name in enumerate(self._upright):
            place = QRectF(-self.height(), number * step, self.height() - 4, step)
            painter.drawText(place, side | Qt.TextFlag.TextDontClip, name)


def name_columns(plot: pg.PlotItem, names: Sequence[str]) -> None:
    """Put names under a heat map's columns."""
    room = themes.current.width - plot.getAxis("left").maximumWidth() - 32
    plot.setAxisItems({"bottom": ColumnAxis(names, room)})


def effect_ticks(kind: Ticks, reach: float) -> list[tuple[float, str]]:
    """Return ticks for effects that reach so far from none."""
    if kind == "aucs":
        return [(k / 10, f"{0.5 + abs(k) / 10:.1f}") for k in range(-5, 6)]
    sets = (1.1, 1.2, 1.3), (1.25, 1.5, 2), (1.5, 2, 3), (2, 4, 8), (3, 10, 30), (10, 100, 1000)
    steps = next((own for own in sets if np.log(own[-1]) >= reach), sets[-1])
    ratios = 1, *steps, *(float(f"{1 / step:.2g}") for step in steps)
    return [(np.log(ratio), f"{ratio:g}") for ratio in ratios]


def logarithmic_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Return round numbers at about even steps of their logarithms."""
    decades = 10.0 ** np.arange(np.floor(low / np.log(10)), high / np.log(10))
    usual = (n for n in np.outer(decades, [1, 2, 5]).ravel() if low <= np.log(n) <= high)
    if 4 <= len(ticks := [(np.log(number), _plain(number)) for number in usual]) <= 7:
        return ticks
    places = np.linspace(low, high, 7)[1:-1]
    numbers = {float(f"{value:.{1 if high - low > 3 else 2}g}") for value in np.exp(places)}
    return [(np.log(number), _plain(number)) for number in sorted(numbers)]


def make_room_for_ticks(axis: LeftAxis, low: float, high: float, in_logs: bool) -> None:
    """Widen a left axis whose numbers are long, or they would run into its name."""
    texts = [text for _, text in logarithmic_ticks(low, high)] if in_logs else []
    texts = texts or [f"{max(high, -low):,.0f}", _plain(float(f"{(high - low) / 5:.1g}"))]
    axis.make_room(max(axis.for_ticks, max(map(style.text_width, texts)) + 12))


def _plain(number: float) -> str:
    return (
        f"{number:,g}" if number >= 1 else np.format_float_positional(number, 6, fractional=False)
    )
