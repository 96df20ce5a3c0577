"""A figure as a picture or a drawing, on white whatever the window's theme."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QLineF, QMarginsF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPainterPath, QPdfWriter, QPen
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from dgapp.figures import themes
from dgapp.figures.figure import Figure

Make = Callable[[], Figure]

KINDS = ("png", "svg", "pdf")
_OVERSAMPLING = 4  # 384 dpi, at the size that it has on a 96 dpi screen


class _Painter(QPainter):
    """Draws pyqtgraph's lines as real ones.

    Its pens are cosmetic: as wide as a pixel of the device, whatever the plot's scale. They would
    be hairlines in a PNG, and in an SVG they need an attribute that many programs ignore.
    """

    def drawPath(self, path: QPainterPath) -> None:
        pen = QPen(self.pen())
        if not pen.isCosmetic():
            return super().drawPath(path)
        pen.setCosmetic(False)
        pen.setWidthF(pen.widthF() or 1)
        on_the_page = self.transform().map(path)
        self.save()
        self.resetTransform()
        self.setPen(pen)
        super().drawPath(on_the_page)
        self.restore()

    def drawLine(self, *ends: Any) -> None:
        line = QLineF(*ends)
        path = QPainterPath(line.p1())
        path.lineTo(line.p2())
        self.drawPath(path)


def _screen_dpi() -> int:
    """Return the screen's resolution, which a device must share for text to keep its size."""
    return round(QApplication.primaryScreen().logicalDotsPerInch())


@contextmanager
def _laid_out(make: Make, size: QSize) -> Iterator[Figure]:
    with themes.on_white():
        figure = make()
    figure.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    figure.resize(size)
    figure.show()
    try:
        for _ in range(3):  # text wraps to its width, which in turn moves the plots
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            figure.grab()
        yield figure
    finally:
        figure.hide()
        figure.deleteLater()


def _paint(figure: Figure, device: QPaintDevice) -> None:
    area = QRectF(figure.viewport().rect())
    for item in figure.scene().items():
        if hasattr(item, "setExportMode"):  # or points would be small bitmaps
            item.setExportMode(True, {"antialias": True})
        if isinstance(item, pg.PlotCurveItem):  # or thick lines would not go through drawPath
            item.setSegmentedLineMode("off")
    with _Painter(device) as painter:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering
        )
        painter.fillRect(area, themes.LIGHT.paper)
        figure.scene().render(painter, area, area)


def pdf_writer(buffer: QBuffer, page: QPageSize) -> QPdfWriter:
    """Return a device whose pages have no margins."""
    writer = QPdfWriter(buffer)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    writer.setCreator("dgapp")
    return writer


def figure_image(make: Make, size: QSize) -> QImage:
    dpi = _screen_dpi()
    scale = max(_OVERSAMPLING, -(-300 // dpi))
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    image.fill(themes.LIGHT.paper)
    image.setDevicePixelRatio(scale)
    with _laid_out(make, size) as figure:
        _paint(figure, image)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(scale * dpi / 0.0254))
    image.setDotsPerMeterY(round(scale * dpi / 0.0254))
    return image


def figure_bytes(make: Make, size: QSize, kind: str) -> bytes:
    buffer, dpi = QBuffer(), _screen_dpi()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if kind == "png":
        figure_image(make, size).save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())
    with _laid_out(make, size) as figure:
        device: QSvgGenerator | QPdfWriter
        if kind == "svg":
            device = QSvgGenerator()
            device.setOutputDevice(buffer)
            device.setSize(size)
            device.setViewBox(QRect(0, 0, size.width(), size.height()))
            device.setDescription("")
        else:
            inches = QSizeF(size.width() / dpi, size.height() / dpi)
            exact = QPageSize.SizeMatchPolicy.ExactMatch
            device = pdf_writer(buffer, QPageSize(inches, QPageSize.Unit.Inch, "", exact))
        device.setResolution(dpi)
        device.setTitle(figure.title.text)
        _paint(figure, device)
    return bytes(buffer.data().data())
