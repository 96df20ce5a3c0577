"""Names in a column on each side of a plot's points, each with a line to its own."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyqtgraph as pg

from dgapp.figures import style, themes

Place = tuple[float, float]


class Callouts:
    """The names of one side: -1 for the left, and 1 for the right."""

    def __init__(self, view: pg.ViewBox, named: Iterable[tuple[str, Place]], side: int) -> None:
        theme, self._side = themes.current, side
        self._items: list[tuple[Place, Any, Any]] = []
        for name, place in sorted(named, key=lambda each: -each[1][1]):
            text, anchor = style.wrapped(name, 0.22 * theme.width), (int(side < 0), 0.5)
            leader = style.line([0, 0], [0, 0], theme.faded, 0.7)
            view.addItem(leader)
            self._items.append((place, style.write(view, text, theme.ink, 0, 0, anchor), leader))
        boxes = [label.boundingRect() for _, label, _ in self._items]
        self._heights = np.array([box.height() - 5 for box in boxes])
        self.width = max((box.width() for box in boxes), default=0)  # in pixels

    def place(self, edge: float, low: float, high: float, pixel: float) -> None:
        """Put the column at x = ±`edge`, between two heights. `pixel` is one's height in y."""
        sizes = pixel * self._heights
        above = sizes.cumsum() - sizes / 2  # from the column's top to each name's middle
        tops = np.array([place[1] for place, *_ in self._items]) + above
        tops = np.minimum.accumulate(tops.clip(low + sizes.sum(), None).clip(None, high))
        for (place, label, leader), y in zip(self._items, tops - above, strict=True):
            label.setPos(self._side * edge, y)
            leader.setData([place[0], self._side * edge], [place[1], y])
