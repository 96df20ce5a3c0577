"""What every figure has: a title above it, and room for a key and a note below."""

from collections.abc import Callable, Iterable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Signal

from dgapp.core.cohort import SIMULATED
from dgapp.core.notice import sentences
from dgapp.core.text import printable
from dgapp.figures import style, themes
from dgapp.figures.axes import Axis, LeftAxis
from dgapp.figures.keys import ColourBar, Entry, Key
from dgapp.figures.scale import Classes, Scale
from dgapp.figures.text import Strip, Text
from dgapp.parts.csv_text import Rows

MARGIN = 8


class Figure(pg.GraphicsLayoutWidget):
    """It is drawn in the theme of the moment when it is made.

    In print its title and note are left to a caption. Only the mark of simulated data stays.
    """

    picked = Signal(object)  # what the user clicked on: a feature's key, or a region
    hovered = Signal(str)  # what is under the pointer, in words

    def __init__(self, title: str, note: str = "") -> None:
        super().__init__()
        self.theme = themes.current
        self.setBackground(self.theme.paper)
        self.setAntialiasing(True)
        self.setAccessibleName(title)
        self.ci.setContentsMargins(MARGIN, 6, MARGIN, 4)
        self.ci.setSpacing(2)
        self.title, self.note = Text(title, self.theme.ink, bold=True), Text(note)
        self.colour_bar: ColourBar | None = None
        self.key: Key | None = None
        self.body = self.addLayout(1, 0)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(2)
        self.axis_labels: list[Text] = []
        if not self.theme.printed:
            self.addItem(self.title, 0, 0)
            self.addItem(self.note, 4, 0)
        elif title.startswith(SIMULATED):
            self.addItem(Text(SIMULATED.rstrip(".")), 4, 0)
        self.scene().sigMouseClicked.connect(lambda event: self.click(event.scenePos()))
        self.scene().sigMouseMoved.connect(lambda point: self.hovered.emit(self.describe(point)))

    def caption_with(self, explanation: str = "") -> str:
        """Return the words that go beside it in print."""
        return printable(sentences(f"{self.title.text.rstrip('.')}.", explanation, self.note.text))

    def numbers(self) -> Rows:
        """Return what it draws, under a row of column names. None is a single person's."""
        raise NotImplementedError

    def body_height(self, width: float) -> float:
        """Return the pixels that its plots need at this width."""
        return 280

    def least_body_height(self, width: float) -> float:
        """Return the pixels below which its plots cannot be read."""
        return 6 * style.line_height()

    def natural_height(self, width: float) -> int:
        return self._height_with(self.body_height, width)

    def least_height(self, width: float) -> int:
        return self._height_with(self.least_body_height, width)

    def _height_with(self, body: Callable[[float], float], width: float) -> int:
        inner, strips = width - 2 * MARGIN, (i for i in self.ci.items if isinstance(i, Strip))
        return round(12 + body(inner) + sum(2 + s.height_at(inner) for s in strips))

    def add_colour_bar(self, scale: Scale) -> None:
        if isinstance(scale, Classes):
            self.add_key(Entry(name, colour, size=11) for name, colour in scale.members)
        else:
            self.colour_bar = ColourBar(scale)
            self.addItem(self.colour_bar, 3, 0)

    def add_key(self, entries: Iterable[Entry]) -> None:
        self.key = Key(entries)
        self.addItem(self.key, 2, 0)

    def add_plot(self, bottom: str = "", left: str = "", row: int = 0, column: int = 0) -> Any:
        """Return a new, static plot."""
        axes = {"left": LeftAxis(left), "bottom": Axis("bottom")}
        plot = self.body.addPlot(row, column, enableMenu=False, axisItems=axes)
        plot.setMouseEnabled(x=False, y=False)
        plot.hideButtons()
        plot.layout.setContentsMargins(2, 6, 14, 2)
        if bottom:
            self.axis_labels.append(Text(bottom, self.theme.ink))
            plot.layout.addItem(self.axis_labels[-1], 4, 1)
        # Otherwise it finds its size while painting, which an export does only once.
        axes["bottom"].setHeight(style.line_height() + 9)
        return plot

    def around(self, plot: Any, width: float) -> float:
        """Return the height that a plot takes besides its data, at this width."""
        inner = width - plot.getAxis("left").maximumWidth() - 16
        labels = (each.height_at(inner) for each in self.axis_labels[:1])
        return plot.getAxis("bottom").maximumHeight() + sum(labels) + 10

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

    def numbers(self) -> Rows:
        return []

    def body_height(self, width: float) -> float:
        return self.message.height_at(width) + 30


def data_point(view: pg.ViewBox, point: QPointF) -> QPointF | None:
    return view.mapSceneToView(point) if view.sceneBoundingRect().contains(point) else None
