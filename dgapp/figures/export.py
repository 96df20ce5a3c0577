"""A figure as a picture or a drawing, on white whatever the window's theme."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QEvent, QIODevice, QMarginsF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from dgapp.figures import style
from dgapp.figures.figure import Figure

Make = Callable[[], Figure]

KINDS = ("png", "svg", "pdf")
_OVERSAMPLING = 4  # 384 dpi, at the size that it has on a 96 dpi screen


def _screen_dpi() -> int:
    """Text is sized in points, so the device must agree with the screen on how long one is."""
    return round(QApplication.primaryScreen().logicalDotsPerInch())


@contextmanager
def _laid_out(make: Make, size: QSize) -> Iterator[Figure]:
    with style.on_white():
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
    with QPainter(device) as painter:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering
        )
        painter.fillRect(area, style.LIGHT.paper)
        figure.scene().render(painter, area, area)


def figure_image(make: Make, size: QSize) -> QImage:
    dpi = _screen_dpi()
    scale = max(_OVERSAMPLING, -(-300 // dpi))
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    image.fill(style.LIGHT.paper)
    image.setDevicePixelRatio(scale)
    with _laid_out(make, size) as figure:
        _paint(figure, image)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(scale * dpi / 0.0254))
    image.setDotsPerMeterY(round(scale * dpi / 0.0254))
    return image


def figure_bytes(make: Make, size: QSize, kind: str) -> bytes:
    buffer, dpi = QBuffer(), _screen_dpi()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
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
            device = QPdfWriter(buffer)
            inches, exact = (
                QSizeF(size.width() / dpi, size.height() / dpi),
                QPageSize.SizeMatchPolicy.ExactMatch,
            )
            device.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exact))
            device.setPageMargins(QMarginsF())
            device.setCreator("dgapp")
        device.setResolution(dpi)
        device.setTitle(figure.title.text)
        _paint(figure, device)
    return bytes(buffer.data().data())
