"""A report set on A4 pages, for the PDF and for its preview."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPageSize, QPainter

from dgapp.figures.export import pdf_writer
from dgapp.parts.content import Paragraph
from dgapp.parts.tables import Line, TextTable
from dgapp.reports.document.description import Drawing, Part, Picture, Report
from dgapp.reports.document.typesetting import (
    ACCENT,
    INK,
    MARGIN,
    MUTED,
    PADDING,
    PAGE,
    PER_INCH,
    PER_PIXEL,
    TABLE_SIZE,
    TEXT_WIDTH,
    fitted,
    font,
    line_height,
    set_lines,
)

_HEIGHT = PAGE[1] - 2 * MARGIN - 100  # less the footer


@dataclass(frozen=True)
class Strip:
    """What a page break cannot part: a line, a row or a figure."""

    height: float
    paint: Callable[[QPainter], None]
    space: float = 0  # above it, except at the top of a page
    keep: bool = False  # on one page with the next
    heading: tuple["Strip", ...] = ()  # what goes above it, if it begins a page
    drawing: Drawing | None = None


@dataclass(frozen=True)
class Page:
    strips: Sequence[tuple[float, Strip]]
    footer: str
    number: str

    def paint(self, painter: QPainter) -> None:
        for top, strip in self.strips:
            painter.save()
            painter.translate(MARGIN, MARGIN + top)
            strip.paint(painter)
            painter.restore()
        painter.setPen(QColor(MUTED))
        for text, right in ((self.footer, False), (self.number, True)):
            layout = set_lines(text, font(8), TEXT_WIDTH, right)
            layout.draw(painter, QPointF(MARGIN, PAGE[1] - MARGIN))


def paginate(report: Report) -> list[Page]:
    pages: list[list[tuple[float, Strip]]] = [[]]
    y, strips = 0.0, list(_strips(report))
    for i, strip in enumerate(strips):
        needed = strip.space + strip.height
        if i == 0 or not strips[i - 1].keep:  # it begins a run of strips that stay together
            end = next((j for j in range(i, len(strips)) if not strips[j].keep), i)
            together = sum(each.space + each.height for each in strips[i : end + 1])
            needed = together if together <= _HEIGHT else _HEIGHT / 3
        if y and y + needed > _HEIGHT:
            pages.append([])
            y = 0
            for repeated in strip.heading:
                pages[-1].append((y, repeated))
                y += repeated.height
        y += strip.space if y else 0
        pages[-1].append((y, strip))
        y += strip.height
    return [
        Page(page, report.footer, f"Page {number} of {len(pages)}")
        for number, page in enumerate(pages, start=1)
    ]


def pdf_bytes(report: Report) -> bytes:
    for drawing in report.drawings:
        drawing.png()  # a page paints only the figures that are drawn
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4))
    writer.setResolution(PER_INCH)
    writer.setTitle(report.title)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for number, page in enumerate(paginate(report)):
            if number:
                writer.newPage()
            page.paint(painter)
    return bytes(buffer.data().data())


def _strips(report: Report) -> Iterator[Strip]:
    yield from _lines(report.title, font(18, bold=True), INK, 0, keep=True)
    yield from _lines(report.subtitle, font(10), MUTED, 20)
    for section in report.sections:
        yield from _lines(section.title, font(13, bold=True), ACCENT, 200, keep=True)
        for part in section.parts:
            yield from _part(part)


def _part(part: Part) -> Iterator[Strip]:
    if isinstance(part, Paragraph):
        size, space = {"lead": (11.5, 60), "item": (9, 45)}.get(part.style, (10, 70))
        yield from _lines(part.text, font(size), INK, space)
    elif isinstance(part, Picture):
        yield _figure(part.drawing)
        yield from _lines(part.caption, font(9), INK, 30, together=True)
    else:
        for table, widths in fitted(part):
            yield from _table(table, widths)


def _lines(
    text: str, own: QFont, colour: str, space: float, keep: bool = False, together: bool = False
) -> Iterator[Strip]:
    """Yield a strip for each line of the text.

    No first or last line is left alone on a page. With `keep`, they go with what follows.
    """
    layout, height = set_lines(text, own, TEXT_WIDTH), line_height(own)
    last = layout.lineCount() - 1
    for number in range(last + 1):

        def paint(painter: QPainter, number: int = number) -> None:
            painter.setPen(QColor(colour))
            layout.lineAt(number).draw(painter, QPointF(0, -number * height))

        bound = number < last and (together or number in (0, last - 1))
        yield Strip(height, paint, 0 if number else space, keep or bound)


def _figure(drawing: Drawing) -> Strip:
    area = QRectF(0, 0, TEXT_WIDTH, drawing.height * PER_PIXEL)

    def paint(painter: QPainter) -> None:
        if not drawing.drawn:
            painter.fillRect(area, QColor("#f4f6f9"))
            return
        image = QImage.fromData(drawing.drawn)
        pixels = round(painter.deviceTransform().mapRect(area).width())
        if pixels < image.width():  # a painter would shrink it by dropping pixels
            image = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        painter.drawImage(area, image)

    return Strip(area.height(), paint, 130, keep=True, drawing=drawing)


def _table(table: TextTable, widths: Sequence[float]) -> Iterator[Strip]:
    def row(line: Line) -> Strip:
        own = font(TABLE_SIZE, line.bold)
        layouts = [
            set_lines(text, own, widths[j] - 2 * PADDING, j >= table.text_columns)
            for j, text in enumerate(line.cells)
        ]
        height = line_height(own) * max(each.lineCount() for each in layouts) + 30

        def paint(painter: QPainter) -> None:
            painter.setPen(QColor(INK))
            for j, layout in enumerate(layouts):
                layout.draw(painter, QPointF(sum(widths[:j]) + PADDING, 22))
            for y in (0 if side == "top" else height for side in line.rules):
                painter.fillRect(QRectF(0, y - 3, sum(widths), 6), QColor(INK))

        return Strip(height, paint, keep=line.keep)

    header, *body = map(row, table.lines())
    continued = _lines(f"{table.title.partition('.')[0]}, continued", font(9), MUTED, 0)
    heading = (*(replace(line, height=line.height + 30) for line in continued), header)
    yield from _lines(table.title, font(9, bold=True), INK, 130, keep=True)
    yield replace(header, space=30)
    yield from (replace(strip, heading=heading) for strip in body)
    if table.footnote:
        yield from _lines(table.footnote, font(TABLE_SIZE), MUTED, 40, together=True)
