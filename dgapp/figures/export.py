"""A figure for print: at a stated width and font size, as a drawing or a picture."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Self

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QLineF, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPainterPath,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from dgapp.core.monitor import Cancelled
from dgapp.figures import style, themes
from dgapp.figures.figure import Figure
from dgapp.figures.main_thread import give_way, in_main_thread
from dgapp.figures.printing import Printing

Make = Callable[[], Figure]
_NO_PEN = Qt.PenStyle.NoPen
_MM_PER_INCH, _DRAWING_DPI = 25.4, 720
_COMPRESSION = {"png": 25, "tiff": 1}  # zlib's quickest that still packs well, and LZW


class Painter(QPainter):
    """Draws pyqtgraph's lines as real ones.

    Its pens are cosmetic: as wide as a pixel of the device, whatever the plot's scale. They would
    be hairlines in print, and in an SVG they need an attribute that many programs ignore.
    """

    pixel = 1.0  # a figure's pixel, in the device's

    def __enter__(self) -> Self:
        return self

    def drawPath(self, path: QPainterPath) -> None:
        if path.isEmpty():  # Qt would write a PDF that closes a path which it never began
            return None
        pen = self.pen()  # a copy
        if pen.style() is _NO_PEN or not pen.isCosmetic():
            return super().drawPath(path)
        pen.setCosmetic(False)
        pen.setWidthF(self.pixel * (pen.widthF() or 1))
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


class Printed:
    """A figure that is laid out once, and can then be painted anywhere. Close it after use.

    Any thread may make it, and ask for its `image` or `content`.
    """

    def __init__(self, make: Make, printing: Printing) -> None:
        self.printing = printing
        self.figure = in_main_thread(partial(self._lay_out, make))

    def _lay_out(self, make: Make) -> Figure:
        with themes.on_paper(width := round(self.printing.letters * style.PRINT_PIXELS)):
            figure = make()
            figure.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            figure.resize(width, figure.natural_height(width))
            figure.show()
            for _ in range(3):  # text wraps to its width, which in turn moves the plots
                figure.resize(width, figure.natural_height(width))
                QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
                figure.scene().prepareForPaint()
        figure.hide()
        self._shape = figure.height() / figure.width()
        return figure

    def close(self) -> None:
        self.figure.deleteLater()
        with suppress(Cancelled):  # a job waits its turn, or many would go in one long pause
            give_way()

    def size(self, dpi: float) -> QSizeF:
        width = self.printing.width / _MM_PER_INCH * dpi
        return QSizeF(width, width * self._shape)

    def paint(self, painter: Painter, width: float) -> None:
        """Paint it from the painter's origin, at this width."""
        whole, scale = QRectF(self.figure.rect()), width / self.figure.width()
        painter.save()
        painter.scale(scale, scale)
        painter.pixel = painter.transform().m11()
        for item in self.figure.scene().items():
            if hasattr(item, "setExportMode"):  # or points would be small bitmaps
                item.setExportMode(True, {"antialias": True, "resolutionScale": painter.pixel})
            if isinstance(item, pg.PlotCurveItem):  # or thick lines would not go through drawPath
                item.setSegmentedLineMode("off")
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering
        )
        painter.fillRect(whole, self.figure.theme.paper)
        self.figure.scene().render(painter, whole, whole)
        painter.restore()

    def image(self, dpi: float) -> QImage:
        image = QImage(self.size(dpi).toSize(), QImage.Format.Format_RGB32)
        image.fill(self.figure.theme.paper)
        in_main_thread(partial(self._paint_on, image, image.width()))
        image.setDotsPerMeterX(round(1000 * dpi / _MM_PER_INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def content(self, kind: str) -> bytes:
        """Return its file in one of the `FORMATS`."""
        if kind in _COMPRESSION:
            return image_bytes(self.image(self.printing.dpi), kind)
        return in_main_thread(partial(self._drawing, kind))

    def _paint_on(self, device: QPaintDevice, width: float) -> None:
        with Painter(device) as painter:
            self.paint(painter, width)

    def _drawing(self, kind: str) -> bytes:
        buffer, size = QBuffer(), self.size(_DRAWING_DPI)
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        device: QSvgGenerator | QPdfWriter
        if kind == "svg":
            device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the first that can clip
            device.setOutputDevice(buffer)
            device.setSize(size.toSize())
            device.setViewBox(QRectF(0, 0, size.width(), size.height()))
            device.setDescription("")
        else:
            exact = QPageSize.SizeMatchPolicy.ExactMatch
            device = pdf_writer(buffer, QPageSize(self.size(1), QPageSize.Unit.Inch, "", exact))
        device.setResolution(_DRAWING_DPI)
        device.setTitle("Figure")
        self._paint_on(device, size.width())
        return pdf_content(buffer) if kind == "pdf" else bytes(buffer.data().data())


def image_bytes(image: QImage, kind: str) -> bytes:
    buffer = QBuffer()
    writer = QImageWriter(buffer, kind.encode())
    writer.setCompression(_COMPRESSION[kind])
    if not writer.write(image):
        raise OSError(writer.errorString())
    return bytes(buffer.data().data())


def pdf_writer(buffer: QBuffer, page: QPageSize) -> QPdfWriter:
    """Return a device whose pages have no margins."""
    writer = QPdfWriter(buffer)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    writer.setCreator("dgapp")
    return writer


def pdf_content(buffer: QBuffer) -> bytes:
    """Return what a `pdf_writer` wrote. Qt marks its spaces as tabs, which would be pasted so."""

    def with_spaces(letters: re.Match[bytes]) -> bytes:
        return letters[0].replace(b"<0009>", b"<0020>").replace(b"<00A0>", b"<0020>")

    return re.sub(rb"(?<=> )\[(?:<[0-9A-F]{4,}> ?)+\]", with_spaces, bytes(buffer.data().data()))
