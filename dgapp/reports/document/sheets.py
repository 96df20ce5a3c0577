"""A report's workbook: a sheet for each section, and one for each whole table."""

from collections.abc import Callable
from functools import partial

from dgapp.reports.document.description import WIDTH, Picture, Report
from dgapp.reports.document.workbook import PIXELS_PER_INCH, Png, Sheet, workbook_bytes


def workbook_work(report: Report) -> Callable[[], bytes]:
    """Return the work of writing it, which is long and can be sent to another process."""
    sheets = [
        Sheet(
            each.sheet or each.title,
            each.title,
            [_png(part) if isinstance(part, Picture) else part for part in each.finished_parts],
        )
        for each in filter(None, (*report.sections, report.log))
    ]
    sheets += (Sheet(t.sheet or t.title, t.title, rows=t.rows) for t in report.whole_tables)
    return partial(workbook_bytes, report.title, f"{report.subtitle}. {report.footer}", sheets)


def _png(picture: Picture) -> Png:
    height = picture.drawing.printed.size(PIXELS_PER_INCH).height()
    return Png(picture.drawing.png, WIDTH, height, picture.caption)
