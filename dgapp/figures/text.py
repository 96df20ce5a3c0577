"""Plain text as a part of a figure's layout."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from dgapp.figures import style, themes

CENTRED = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextDontClip


class Strip(pg.GraphicsWidget):
    """A part that takes the width that it is given, and the height that it then needs."""

    def __init__(self) -> None:
        super().__init__()
        self.theme, self.own_font = themes.current, style.font()
        self.setMinimumWidth(0)
        self.setPreferredWidth(0)
        self.geometryChanged.connect(self.fit)

    def height_at(self, width: float) -> float:
        raise NotImplementedError

    def fit(self) -> None:
        wanted = round(self.height_at(self.width() if self.width() > 60 else self.theme.width))
        if wanted != self.maximumHeight():
            self.setFixedHeight(wanted)


class Text(Strip):
    """Centred text that wraps, where pyqtgraph's label would be HTML and overflow."""

    def __init__(self, text: str = "", colour: str = "", bold: bool = False) -> None:
        super().__init__()
        self._colour, self.own_font = QColor(colour or self.theme.muted), style.font(bold)
        self.set_text(text)

    def set_text(self, text: str) -> None:
        self.text = text
        self.fit()
        self.update()

    def _lines(self, width: float) -> str:
        return style.wrapped(self.text, width, self.own_font)

    def height_at(self, width: float) -> float:
        lines = 1 + self._lines(width).count("\n")
        return lines * QFontMetricsF(self.own_font).lineSpacing() + 2 if self.text else 0

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self.own_font)
        painter.setPen(self._colour)
        painter.drawText(self.rect(), CENTRED, self._lines(self.width()))
