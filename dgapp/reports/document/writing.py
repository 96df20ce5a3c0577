"""Write a report as any of the kinds of file."""

from collections.abc import Callable
from contextlib import nullcontext

from dgapp.reports.document.description import Report


def report_bytes(report: Report, suffix: str) -> bytes:
    """Return the content of the report's file with this ending."""
    # The writers are imported here, since their libraries would slow the start.
    from dgapp.reports.document import pages, web_page, word, workbook

    writers: dict[str, Callable[[Report], bytes]] = {
        ".pdf": pages.pdf_bytes,
        ".docx": word.word_bytes,
        ".xlsx": workbook.workbook_bytes,
        ".html": web_page.html_bytes,
    }
    with nullcontext() if suffix == ".pdf" else report.with_pictures():
        return writers[suffix](report)
