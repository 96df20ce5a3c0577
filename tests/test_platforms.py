"""What differs on Windows and macOS, as far as any system can test it."""

import io
import os
import re
import subprocess
import sys
import zipfile
from datetime import datetime
from types import SimpleNamespace

import pytest

from dgapp.core.failure import describe_failure
from dgapp.core.system import system_name
from dgapp.figures.figure import EmptyFigure
from dgapp.reports.document.description import WIDTH, Drawing, Picture, Report, Section
from dgapp.reports.document.sheets import workbook_work
from dgapp.self_test.record import Record
from tests.support import PATIENCE


@pytest.mark.parametrize(
    ("build", "product_type", "name"),
    [(19045, 1, "Windows 10"), (22000, 1, "Windows 11"), (26100, 3, "Windows Server")],
)
def test_windows_is_named_by_its_build(build, product_type, name, monkeypatch):
    version = SimpleNamespace(build=build, product_type=product_type)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "getwindowsversion", lambda: version, raising=False)
        found = system_name()
    assert found == f"{name} (build {build})"


def test_the_log_and_the_record_name_the_system(log_file):
    describe_failure(LookupError())
    assert f"on {system_name()}: LookupError" in log_file.read_text(encoding="utf-8")
    assert f"System    {system_name()}," in Record(datetime.now(), {}).text


def test_a_figure_has_the_reports_width_in_a_workbook(qapp):
    picture = Picture(Drawing(lambda: EmptyFigure("Title", "Nothing")), "Figure 1")
    content = workbook_work(Report("Report", "", "", [Section("a", "Figures", [picture])], ()))()
    drawing = zipfile.ZipFile(io.BytesIO(content)).read("xl/drawings/drawing1.xml").decode()
    size = re.search(r'<a:ext cx="(\d+)" cy="(\d+)"', drawing).groups()
    inches = [int(length) / 914_400 for length in size]  # Office Open XML's units to an inch
    height = picture.drawing.printed.size(1).height()
    picture.drawing.close()
    assert inches == pytest.approx([WIDTH / 96, height], abs=0.01)


def test_accelerate_is_limited_before_numpy_loads():
    script = """
import os, sys
import dgapp
assert "numpy" not in sys.modules
assert os.environ["VECLIB_MAXIMUM_THREADS"] == "1"
"""
    environment = os.environ | {"VECLIB_MAXIMUM_THREADS": "8"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


LAUNCH = """
import sys
from PySide6.QtCore import QStandardPaths, QThread
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from dgapp.cli import main
from dgapp.ui.shell.main_window import MainWindow
from dgapp.ui.shell.projects import Projects

moment, file, folder = sys.argv[1:]
QStandardPaths.writableLocation = lambda _: folder
step, process_events, opened = getattr(MainWindow, moment), QApplication.processEvents, []

def double_click(window):
    QApplication.postEvent(QApplication.instance(), QFileOpenEvent(file))
    return step(window)

def note_and_quit(_, file):
    opened.append(str(file))
    QApplication.quit()

def process_events_once_started(_, *flags):
    assert QThread.currentThread().loopLevel(), "events were processed before exec()"
    process_events(*flags)

setattr(MainWindow, moment, double_click)
Projects.open = note_and_quit
QApplication.processEvents = process_events_once_started
assert main([]) == 0
sys.exit(opened != [file])
"""


@pytest.mark.parametrize("moment", ["show", "complete"])
def test_a_file_that_is_double_clicked_during_the_start_is_opened(moment, tmp_path):
    command = [sys.executable, "-c", LAUNCH, moment, tmp_path / "étude.dgproj", tmp_path]
    subprocess.run(command, timeout=PATIENCE, check=True)


def test_qt_knows_the_script_and_the_file_and_gets_no_option():
    """macOS asks for each argument to be opened, and Qt drops those that it was given itself."""
    script = r"""
import sys
from dgapp.ui.application import Application
sys.argv = ["checkout/bin/dgapp", "-reverse", "study.dgproj", "latin-\udce9.dgproj"]
app = Application()
assert app.arguments()[:3] == ["dgapp", "checkout/bin/dgapp", "study.dgproj"]
assert app.isLeftToRight()
"""
    subprocess.run([sys.executable, "-c", script], timeout=PATIENCE, check=True)
