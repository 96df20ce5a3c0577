"""The Results step: the solver at work, and then what it found."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from dgapp.core.monitor import Progress
from dgapp.core.notice import counted
from dgapp.core.project import Run
from dgapp.figures.convergence import ConvergenceFigure
from dgapp.reports.model_figures import convergence_help
from dgapp.ui.results.figure_box import FigureBox
from dgapp.ui.results.side_by_side import SideBySide
from dgapp.ui.results.view import ResultView
from dgapp.ui.widgets import button, card, column, label, panel, row


def _drawn(run: Run) -> object:
    """What a view cannot follow without being made again."""
    return run.result, run.replications


class ResultsPage(QWidget):
    next_requested = Signal()
    network_opened = Signal(object)
    evidence_requested = Signal(str, object)
    cohort_requested = Signal(bool)
    run_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.view: ResultView | None = None
        self.side_by_side: SideBySide | None = None
        self._runs: Sequence[Run] = ()
        self._running = False
        self._live = FigureBox(ConvergenceFigure)
        self.next_button = button("Next: Report", self.next_requested.emit, "primary")
        self.compare_button = button("Compare runs", self._compare)
        self.compare_button.setCheckable(True)
        self.warnings_button = button("", self._show_notes, "caution")
        self.run_button = button("Run the analysis", self.run_requested.emit, "primary")
        self.outdated = label(role="warning")
        self._about, self._help = label(role="muted", wrap=False), label(role="muted")
        self._about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._about.setIndent(8)
        self._progress = card(
            label("Fitting and testing the models…", "lead"), self._live, self._help
        )
        hints = (
            label("There is no result yet", "title"),
            label(
                "The defaults under Model are right as they stand, so you can run it now.", "muted"
            ),
        )
        for hint in hints:
            hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty = panel(column(None, *hints, row(None, self.run_button, None), None))
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty)
        self._stack.addWidget(self._progress)
        actions = self.warnings_button, self.compare_button, self.next_button
        header = row(label("Results", "title", wrap=False), self._about, *actions, grow=self._about)
        self.setLayout(column(header, self.outdated, self._stack, grow=self._stack))
        self.set_state(running=False, changes="")

    @property
    def live(self) -> ConvergenceFigure:
        assert isinstance(self._live.figure, ConvergenceFigure)
        return self._live.figure

    def show_run(self, run: Run | None, runs: Sequence[Run]) -> None:
        self._runs = runs
        self.compare_button.setChecked(False)
        self._compare()
        if self.view and (run is None or _drawn(self.view.run) != _drawn(run)):
            self._discard(self.view)
            self.view = None
        if run and self.view is None:
            self.view = ResultView(run)
            self.view.network_opened.connect(self.network_opened)
            self.view.evidence.requested.connect(self.evidence_requested)
            self.view.evidence.cohort_requested.connect(self.cohort_requested)
            self._stack.addWidget(self.view)
        if run and self.view:
            self.view.run = run  # which may have a new name
        self.warnings_button.setText(f"⚠ {counted(self._warnings(), 'warning')}")

    def show_evidence(self, name: str) -> None:
        if self.view:
            self.view.turn_to("Evidence")
            self.view.evidence.gallery.buttons[name].click()

    def prepare(self) -> None:
        """Make the live figure now, so that a run starts without a pause."""
        self.live.show_curves((), "")

    def begin_run(self, canonical: bool) -> None:
        self._help.setText(f"Each curve is one run of the solver. {convergence_help(canonical)}")
        self.prepare()

    def show_progress(self, progress: Progress) -> None:
        if self._running:
            curves = progress.curves
            self.live.show_curves(curves, curves[-1].label if curves else "")

    def set_state(self, running: bool, changes: str) -> None:
        """`changes` says what has changed since the shown run, if anything."""
        self._running = running
        newest = any(self.view and self.view.run is run for run in self._runs[:1])
        advice = " Run again to see their effect." * newest
        self.outdated.setText(f"{changes} since this run.{advice}" * bool(changes))
        self._show_state()

    def _show_state(self) -> None:
        shown = self.view is not None and not self._running
        single = shown and self.side_by_side is None
        page = self._progress if self._running else self.side_by_side or self.view or self._empty
        self._stack.setCurrentWidget(page)
        self.next_button.setVisible(single)
        self.compare_button.setVisible(shown and len(self._runs) > 1)
        self.warnings_button.setVisible(single and self._warnings() > 0)
        self._about.setText(self._about_run() if single else "")
        self.outdated.setVisible(single and bool(self.outdated.text()))

    def _about_run(self) -> str:
        assert self.view
        name, result = self.view.run.name, self.view.run.result
        method = result.chosen.method.label
        parts = (
            name,
            method * (method not in name),
            f"{len(result.cohort):,} people",
            result.title,
        )
        return " · ".join(filter(None, parts))

    def _warnings(self) -> int:
        notices = self.view.run.result.notices if self.view else ()
        return sum(notice.severity == "warning" for notice in notices)

    def _show_notes(self) -> None:
        if self.view:
            self.view.turn_to("Notes")

    def _compare(self) -> None:
        if self.side_by_side:
            self._discard(self.side_by_side)
        self.side_by_side = None
        if self.compare_button.isChecked() and self.view:
            self.side_by_side = SideBySide(self._runs, self.view.run)
            self._stack.addWidget(self.side_by_side)
        self._show_state()

    def _discard(self, page: QWidget) -> None:
        self._stack.removeWidget(page)
        page.deleteLater()
