"""The kinds of file that a report is saved as, by their endings."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dgapp.reports.document.description import Report

KINDS = {".pdf": "PDF", ".docx": "Word", ".xlsx": "Excel", ".html": "Web page"}


def report_bytes(report: "Report", suffix: str) -> bytes:
    """The writers are imported here, since their libraries would slow the start."""
    from dgapp.reports.document import pages, web_page, word, workbook

    writers: dict[str, Callable[[Report], bytes]] = {
        ".pdf": pages.pdf_bytes,
        ".docx": word.word_bytes,
        ".xlsx": workbook.workbook_bytes,
        ".html": web_page.html_bytes,
    }
    return writers[suffix](report)
