"""Write a report as any of the kinds of file."""

from collections.abc import Callable
from contextlib import nullcontext

from dgapp.core.monitor import Monitor
from dgapp.reports.document.description import Report


def report_bytes(report: Report, suffix: str, monitor: Monitor | None = None) -> bytes:
    """Return the content of the report's file with this ending."""
    # The writers are imported here, since their libraries would slow the start.
    from dgapp.reports.document import pages, sheets, web_page, word

    writers: dict[str, Callable[[Report], bytes]] = {
        ".pdf": pages.pdf_bytes,
        ".docx": word.word_bytes,
        ".xlsx": lambda own: sheets.workbook_work(own)(),
        ".html": web_page.html_bytes,
    }
    for drawing in report.counted_drawings(monitor) if monitor and suffix == ".pdf" else ():
        _ = drawing.printed
    with nullcontext() if suffix == ".pdf" else report.with_pictures(monitor):
        return writers[suffix](report)
