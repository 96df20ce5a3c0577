"""A report's pages, as its PDF will have them."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from dgapp.reports.document.pages import Page
from dgapp.reports.document.typesetting import PAGE

_GAP, _WIDEST = 14, 900


class PagePreview(QWidget):
    """It belongs in a scroll area. Figures are drawn one by one, as they come into view."""

    def __init__(self) -> None:
        super().__init__()
        self.pages: Sequence[Page] = ()
        self._painted: dict[int, QPixmap] = {}
        self._timer = QTimer(self, singleShot=True, interval=30)
        self._timer.timeout.connect(self._draw_a_figure)
        self.setAccessibleName("Preview of the report")

    def show_pages(self, pages: Sequence[Page]) -> None:
        self.pages, self._painted = pages, {}
        self.setMinimumHeight(self._place(len(pages)).top())
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.show_pages(self.pages)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for number in self._in_view():
                if number not in self._painted:
                    self._painted[number] = self._paint(self.pages[number])
                painter.drawPixmap(self._place(number).topLeft(), self._painted[number])
                painter.setPen(self.palette().mid().color())
                painter.drawRect(self._place(number))
        self._timer.start()  # a figure is a widget, which cannot be made while another paints

    def _place(self, number: int) -> QRect:
        width = max(200, min(_WIDEST, self.width() - 2 * _GAP))
        height = round(width * PAGE[1] / PAGE[0])
        return QRect((self.width() - width) // 2, _GAP + number * (height + _GAP), width, height)

    def _in_view(self) -> list[int]:
        seen = self.visibleRegion()
        return [number for number in range(len(self.pages)) if seen.intersects(self._place(number))]

    def _paint(self, page: Page) -> QPixmap:
        size: QSize = self._place(0).size() * self.devicePixelRatio()
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.white)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(*[size.width() / PAGE[0]] * 2)
            page.paint(painter)
        pixmap.setDevicePixelRatio(self.devicePixelRatio())
        return pixmap

    def _draw_a_figure(self) -> None:
        for number in self._in_view():
            for _, strip in self.pages[number].strips:
                if strip.drawing and not strip.drawing.drawn:
                    strip.drawing.png()
                    self._painted.pop(number, None)
                    return self.update()
