"""How smooth the window is: python -m tests.benchmarks.window [small] [proteins] [people] [groups]

It needs a display, such as Xvfb's. It goes through every step with a simulated study of each size.
A pause is the time between two ticks of a 5 ms timer. It is given on the clock, and as the window's
own CPU time, which other programs do not lengthen. A frame is a step of the wheel, repainted.
"""

import gc
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, QStandardPaths, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from dgapp.atlases.catalogue import ATLASES
from dgapp.reports.document.kinds import KINDS
from dgapp.ui.application import prepare
from dgapp.ui.results.names_dialog import NamesDialog
from dgapp.ui.shared.print_dialog import PrintDialog
from dgapp.ui.shell.main_window import MainWindow
from dgapp.ui.shell.steps import REPORT, RESULTS
from tests.ui import tour
from tests.ui.clipping import SIZE

# The people, proteins and groups of each study
SIZES = {
    "small": (250, 200, 3),
    "proteins": (700, 7_000, 3),
    "people": (40_000, 30, 3),
    "groups": (900, 30, 30),
}
_STUDY = """
participants = { files = ["people.csv", "visits.csv"], diagnosis = "diagnosis" }
target = { file = "people.csv", column = "APOE" }
block = [{ name = "MRI", file = "mri.csv" }, { name = "Plasma", file = "plasma.csv" }]
analysis = [
    { name = "DGMM", method = "dgmm", blocks = ["MRI"] },
    { name = "DSCCA", method = "dscca" },
    { name = "Association", question = "association" },
    { name = "Pairs", question = "pairs" },
    { name = "Accuracy", question = "accuracy", reference = ["age", "sex"] },
    { name = "Change", question = "change", outcome = "memory" },
    { name = "Conversion", question = "conversion", time = "followed", event = "converted" },
]
"""


def write_study(folder, people, proteins, groups):
    """Six regions and six proteins go with the disease, as APOE, decline and conversion do."""
    rng = np.random.default_rng(0)
    ids, group = (
        np.char.add("simulated-", np.arange(people).astype(str)),
        np.arange(people) % groups,
    )
    burden = rng.normal(2 * group / groups) + 0.5 * (alleles := rng.binomial(2, 0.25, people))

    def table(name, columns, rows=slice(None)):
        cells = [ids[rows], *(c.round(3) if c.dtype == float else c for c in columns.values())]
        lines = zip(*(each.tolist() for each in cells), strict=True)
        text = "\n".join(",".join(map(str, line)) for line in [["id", *columns], *lines])
        (folder / name).write_text(text, encoding="utf-8")

    def measures(names):
        return {name: rng.normal(10 - burden * (j < 6)) for j, name in enumerate(names)}

    onset = rng.exponential(8 * np.exp(-0.5 * burden))
    about = {
        "diagnosis": np.char.add("Stage ", (1 + group).astype(str)),
        "age": rng.normal(72, 6, people),
        "sex": rng.choice(["F", "M"], people),
        "APOE": np.array(["E3E3", "E3E4", "E4E4"])[alleles],
        "followed": np.clip(onset, 0.1, 5),
        "converted": 1 * (onset < 5),
    }
    table("people.csv", about)
    rows, years = np.divmod(np.arange(3 * people), 3)
    memory = rng.normal(rng.normal(size=people)[rows] - 0.2 * years * burden[rows], 0.3)
    table("visits.csv", {"visit": np.array(["bl", "m12", "m24"])[years], "memory": memory}, rows)
    table("mri.csv", measures(region.name for region in ATLASES["aal"].regions[:90]))
    table("plasma.csv", measures(f"protein{j}" for j in range(proteins)))
    (file := folder / "study.toml").write_text(_STUDY, encoding="utf-8")
    return file


class Watch:
    def __init__(self, window):
        self.window = window
        self.pauses = []  # each action's longest in seconds, on the clock and of CPU

    def do(self, name, act):
        """Act, and wait until the window is at rest. With no `name`, the action returns it."""
        ticks, resting, loop, returned = [], [], QEventLoop(), []

        def tick():
            ticks.append((time.perf_counter(), time.thread_time()))
            if returned and not (self.window.jobs.busy or self.window.steps.report.busy):
                resting.append(True)
                if len(resting) > 5:
                    loop.quit()

        def start():
            try:
                returned.append(act())
            finally:
                returned.append(None)

        self.window.activateWindow()  # which Xvfb has no window manager to do
        timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        tick()
        QTimer.singleShot(0, start)
        before = time.process_time()
        loop.exec()
        QApplication.processEvents()  # a dialog's own loop may have had all the resting ticks
        tick()
        timer.stop()
        if name or returned[0]:
            clock, own = np.diff(ticks, axis=0).max(axis=0)
            whole, cpu = ticks[-1][0] - ticks[0][0], time.process_time() - before
            self.pauses.append((clock, own))
            print(
                f"  {name or returned[0]:<48} pause {clock:5.2f} s, CPU {own:5.2f} s;"
                f"  in all {whole:5.1f} s, CPU {cpu:5.1f} s",
                flush=True,
            )
        return returned[0]

    def turn(self, pages, prefix=""):
        named = (prefix + name for name in pages)
        while self.do("", partial(next, named, None)):
            pass


class Paints(QObject):
    def __init__(self, widget):
        super().__init__()
        self.count = 0
        widget.installEventFilter(self)

    def eventFilter(self, _, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


def frames_per_second(figure, axis):
    point = QPointF(figure.mapFromScene(figure.slices[axis].sceneBoundingRect().center()))
    rest = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    times, painted = [], Paints(figure.viewport())
    for direction in ([1] * 20 + [-1] * 20) * 3:
        start = time.perf_counter()
        event = QWheelEvent(point, point, QPoint(), QPoint(0, 120 * direction), *rest, False)
        QApplication.sendEvent(figure.viewport(), event)
        before = painted.count
        while painted.count == before:
            QApplication.processEvents()
        times.append(time.perf_counter() - start)
    return 1 / np.mean(times)


def run_each(watch):
    steps = watch.window.steps
    for number, analysis in enumerate(steps.workspace.study.analyses):
        watch.do(f"{analysis.name}: choose", partial(steps.analyses.setCurrentRow, number))
        watch.do(f"{analysis.name}: run", steps.run)
        assert steps.workspace.current, steps.model.problem.text()
        watch.turn(tour.analysis_pages(steps), f"{analysis.name}: ")
        if "Weight maps" in (view := steps.results.view).pages:
            view.turn_to("Weight maps")
            view.model.brain.gallery.turn_to(0)
            QApplication.processEvents()
            figure = view.model.brain.gallery.box.figure
            slowest = min(frames_per_second(figure, axis) for axis in range(3))
            print(f"  Scrolling: {slowest:.0f} frames a second on the slowest axis")


def export(watch, folder, only=None):
    window, report = watch.window, watch.window.steps.report
    for each in window.steps.workspace.study.analyses:
        window.steps.workspace.set_in_report(each.name, only in (None, each.name))
    watch.do("Report", partial(window.steps.show_step, REPORT))
    for suffix, kind in KINDS.items():
        with patch.object(QFileDialog, "getSaveFileName", return_value=(f"{folder}/r{suffix}", "")):
            watch.do(f"Report: {kind}", partial(report.save, suffix))
    for name, every_view in ("figures and tables", False), ("the same, with other views", True):
        report.save_figures()
        dialog = next(filter(PrintDialog.isVisible, window.findChildren(PrintDialog)))
        dialog.other_views.setChecked(every_view)
        with patch.object(QFileDialog, "getExistingDirectory", return_value=str(folder)):
            watch.do(f"Report: {name}", dialog.save_button.click)


def edit_data(watch):
    importing = watch.window.importing
    watch.do("Edit data", importing.edit_data)
    watch.turn(tour.wizard_pages(importing.wizard), "Edit data: ")
    watch.do("Edit data: finish", importing.wizard.accept)


def measure(app, size, folder):
    window = MainWindow().complete()
    gc.freeze()
    window.resize(*SIZE)
    window.show()
    watch, project = Watch(window), folder / "study.dgproj"
    watch.do("", lambda: None)  # until it has settled
    watch.do("Read the files", partial(window.projects.open, write_study(folder, *size)))
    watch.turn(tour.data_pages(window.steps))
    run_each(watch)
    for only in None, "Association":
        print(f"  The report on {only or 'all the analyses'}")
        export(watch, folder, only)
        window.steps.show_step(RESULTS)
    with patch.object(QFileDialog, "getSaveFileName", return_value=(str(project), "")):
        watch.do("Save the project", window.projects.save_as)
    with patch.object(QFileDialog, "getSaveFileName", return_value=(f"{folder}/table.csv", "")):
        for name in "Export the effects…", "Export participants' data…":
            watch.do(name, window.menus.actions[name].trigger)
    watch.do("Names and colours", window.steps.rename)
    window.findChild(NamesDialog).reject()
    watch.do("Open the project", partial(window.projects.open, project))
    edit_data(watch)
    clock, own = np.max(watch.pauses, axis=0)
    print(f"  The longest pause: {clock:.2f} s, and {own:.2f} s of CPU")
    window.projects.recovery.clear()
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()


def main(*names):
    QStandardPaths.setTestModeEnabled(True)
    app = prepare()
    for name in names or SIZES:
        print("{:,} people, {:,} proteins, {} groups".format(*SIZES[name]))
        with tempfile.TemporaryDirectory() as folder:
            measure(app, SIZES[name], Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
