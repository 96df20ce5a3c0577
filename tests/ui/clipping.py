"""Find the text that a window shows only in part."""

from itertools import combinations, product

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QLabel,
    QLineEdit,
    QListWidget,
    QTabBar,
    QTableView,
    QWidget,
)

from dgapp.figures.axes import Axis, LeftAxis
from dgapp.figures.figure import Figure
from dgapp.ui.shared.controls import Choice

SIZE = (1346, 718)  # what a 1366 x 768 screen leaves for a window
_CELL_MARGINS = 6


def clipped(window):
    """Return a line for each text that is cut short, or reached only by scrolling sideways."""
    found = [f"The window is {window.width()} x {window.height()}"] * (
        window.width() > SIZE[0] or window.height() > SIZE[1]
    )
    for widget in window.findChildren(QWidget):
        if widget.isVisible() and widget.window() is window:
            found += (f"{type(widget).__name__}: {text}" for text in _cut_in(widget))
    return found


def _cut_in(widget):
    width = widget.fontMetrics().horizontalAdvance
    match widget:
        case QLabel() if widget.text():
            tall = widget.wordWrap() and widget.heightForWidth(widget.width()) > widget.height()
            if tall or widget.minimumSizeHint().width() > widget.width():
                yield widget.text()
        case QAbstractButton() if widget.text() and widget.sizeHint().width() > widget.width():
            yield widget.text()
        case Choice():
            text = widget.currentText() or widget.placeholderText()
            if not _fits(text, widget.text_rect, widget, wraps=not widget.isEditable()):
                yield text
        case QLineEdit() if not widget.text() and width(widget.placeholderText()) > widget.width():
            yield widget.placeholderText()
        case QTabBar() if widget.count() and widget.sizeHint().width() > widget.width():
            yield widget.tabText(widget.count() - 1)
        case Figure():
            yield from cut_on_axes(widget)
        case QTableView():
            yield from _cut_cells(widget)
        case QListWidget() if not widget.wordWrap():
            if widget.sizeHintForColumn(0) > widget.viewport().width():
                yield widget.accessibleName()
    sideways = isinstance(widget, QAbstractScrollArea) and widget.horizontalScrollBar().maximum()
    if sideways and not getattr(widget, "sideways", False) and not widget.inherits("QGraphicsView"):
        yield f"{widget.accessibleName()} is {sideways} pixels too wide"


def _fits(text, room, widget, wraps):
    needed = widget.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap * wraps, text)
    return needed.width() <= room.width() + 1 and needed.height() <= room.height() + 1


def _cut_cells(table):
    header, model = table.horizontalHeader(), table.model()
    columns = [j for j in range(model.columnCount()) if not table.isColumnHidden(j)]
    for j in columns if header.isVisible() else ():
        if header.sectionSizeHint(j) > header.sectionSize(j):
            yield model.headerData(j, Qt.Orientation.Horizontal)
    first, last = table.rowAt(0), table.rowAt(table.viewport().height() - 1)
    rows = range(max(0, first), last if last >= 0 else model.rowCount())
    for i, j in product(rows, columns):
        text, cell = model.index(i, j).data() or "", table.visualRect(model.index(i, j))
        room = cell.adjusted(0, 0, -_CELL_MARGINS, 0)
        if cell.height() and not _fits(text, room, table, table.wordWrap()):
            yield text


def cut_on_axes(figure):
    """Yield the titles that leave their plots, and the ticks' texts that run into other text."""
    for axis in figure.scene().items():
        if isinstance(axis, Axis) and axis.isVisible():
            with QPainter(_image := QImage(1, 1, QImage.Format.Format_RGB32)) as painter:
                ticks = (axis.generateDrawSpecs(painter) or [[]])[-1]
            texts = [(axis.mapRectToScene(place), text) for place, _, text in ticks]
            if isinstance(axis, LeftAxis) and (title := axis.title.toPlainText()):
                texts.append((place := axis.title.sceneBoundingRect(), title))
                if not axis.parentItem().sceneBoundingRect().adjusted(0, -2, 0, 2).contains(place):
                    yield title
            for (one, first), (other, second) in combinations(texts, 2):
                if one.intersects(other):
                    yield f"{first} and {second}"
