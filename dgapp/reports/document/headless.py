"""Make reports with no window, and no display."""

import sys

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from dgapp.core.notice import InputError
from dgapp.core.project import Run
from dgapp.reports.document.kinds import KINDS, report_bytes
from dgapp.reports.document.sections import describe


def report_files(run: Run) -> dict[str, bytes]:
    # Windows and macOS need no display for this, and only their own platforms find their fonts.
    offscreen = ["-platform", "offscreen"] * (sys.platform == "linux")
    app = QApplication.instance() or QApplication(["dgapp", *offscreen])
    if not QFontDatabase.families():
        remedy = "Install one, such as DejaVu Sans, or open the project in the window elsewhere."
        raise InputError("no-fonts", "No report was made, as this computer has no font.", remedy)
    report = describe(run).finished(omitted=())
    files = {f"report{suffix}": report_bytes(report, suffix) for suffix in KINDS}
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # figures left until exit would crash it
    return files
