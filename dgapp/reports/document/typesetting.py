"""Type, and the widths of a table's columns. Lengths are in tenths of a point."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout, QTextOption

from dgapp.figures import style
from dgapp.figures.themes import LIGHT
from dgapp.parts.tables import TextTable
from dgapp.reports.document.description import WIDTH

PER_INCH = 720
PER_PIXEL = PER_INCH / 96
PAGE = (5953, 8419)  # A4
TEXT_WIDTH = WIDTH * PER_PIXEL
MARGIN = (PAGE[0] - TEXT_WIDTH) / 2
TALLEST_FIGURE = 6000
TABLE_SIZE = 8  # points
PADDING = 30  # on each side of a cell
INK, MUTED, ACCENT = LIGHT.ink, LIGHT.muted, LIGHT.accent
_UNBROKEN = re.compile(r" (?=[=<≤] \S)|(?<= [=<≤]) |(?<=95%) (?=CI)")  # the spaces in "p < 0.001"
_NARROWEST_WORDS, _WIDEST_WORD = 620, 850


def font(points: float, bold: bool = False) -> QFont:
    own = style.print_font(round(10 * points))
    own.setBold(bold)
    return own


def unbroken(text: str) -> str:
    return _UNBROKEN.sub("\u00a0", text)


def set_lines(text: str, own: QFont, width: float, right: bool = False) -> QTextLayout:
    """Lay out plain text in lines. A word that is too long for a line is broken."""
    layout = QTextLayout(unbroken(" ".join(text.splitlines())), own)
    option = QTextOption(Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTextDirection(Qt.LayoutDirection.LeftToRight)
    layout.setTextOption(option)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, line.lineNumber() * line_height(own)))
    layout.endLayout()
    return layout


def line_height(own: QFont) -> float:
    return 1.32 * own.pixelSize()


def fitted(table: TextTable) -> Iterator[tuple[TextTable, list[float]]]:
    """Yield the table with its columns' widths, in several parts if it is too wide for a page."""
    least, wanted = _widths(table)
    words = list(range(table.text_columns))
    chunks: list[list[int]] = [[]]
    for j in range(table.text_columns, len(table.columns)):
        if chunks[-1] and least[[*words, *chunks[-1], j]].sum() > TEXT_WIDTH:
            chunks.append([])
        chunks[-1].append(j)
    for chunk in chunks:
        own = words + chunk
        room, more = TEXT_WIDTH - least[own].sum(), wanted[own] - least[own]
        widths = least[own] + more * np.clip(room / (more.sum() or 1), 0, 1)
        widths *= (
            TEXT_WIDTH if widths.sum() > 0.4 * TEXT_WIDTH else 0.6 * TEXT_WIDTH
        ) / widths.sum()
        part = replace(
            table,
            title=table.title if chunk is chunks[0] else f"{table.title} (continued)",
            columns=[table.columns[j] for j in own],
            rows=[[row[j] for j in own] for row in table.rows],
            footnote=table.footnote if chunk is chunks[-1] else "",
        )
        yield part, widths.tolist()


def _widths(table: TextTable) -> tuple[np.ndarray, np.ndarray]:
    """Return what each column needs, and what it would take with nothing wrapped."""
    plain, bold = (QFontMetricsF(font(TABLE_SIZE, b)).horizontalAdvance for b in (False, True))
    least, wanted = [], []
    for j, name in enumerate(table.columns):
        rows = enumerate(table.rows)
        cells = max(((bold if i == table.emphasised else plain)(r[j]) for i, r in rows), default=0)
        heading = min(_WIDEST_WORD, max(map(bold, name.split()), default=0))
        unbroken = min(cells, _NARROWEST_WORDS) if j < table.text_columns else cells
        least.append(max(heading, unbroken))
        wanted.append(max(least[-1], cells, min(bold(name), _WIDEST_WORD)))
    slack = 2 * PADDING + 10
    return np.array(least) + slack, np.array(wanted) + slack
