"""Make reports with no window, and no display."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from dgapp.core.executor import IN_TURN, Executor
from dgapp.core.notice import InputError
from dgapp.project.project import Run
from dgapp.project.series import reported_series
from dgapp.reports.document.kinds import KINDS
from dgapp.reports.document.sections import describe_all
from dgapp.reports.document.sheets import workbook_work
from dgapp.reports.document.writing import report_bytes


def start_qt() -> None:
    """Start Qt without a display, and find the fonts."""
    # Windows and macOS need no display for this, and only their own platforms find their fonts.
    offscreen = ["-platform", "offscreen"] if sys.platform == "linux" else []
    if not QApplication.instance():
        QApplication(["dgapp", *offscreen])
    if not QFontDatabase.families():
        remedy = "Install one, such as DejaVu Sans, or open the project in the window elsewhere."
        raise InputError("no-fonts", "No report was made, as this computer has no font.", remedy)


@contextmanager
def windowless() -> Iterator[None]:
    """Let figures and pages be drawn within the block."""
    start_qt()
    try:
        yield
    finally:  # figures that were left until the exit would crash it
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def report_files(*runs: Run, executor: Executor = IN_TURN) -> dict[str, bytes]:
    if not (analyses := reported_series([run.study.analysis for run in runs], runs)):
        return {}
    with windowless(), closing(describe_all(analyses).finished()) as report, report.with_pictures():
        files = {".pdf": report_bytes(report, ".pdf")}  # which needs no PNG file
        workbook = executor.begin(workbook_work(report))
        files |= {suffix: report_bytes(report, suffix) for suffix in (".docx", ".html")}
        files[".xlsx"] = workbook()
    return {f"report{suffix}": files[suffix] for suffix in KINDS}
