"""The Results step: the solver at work, and then what it found."""

from collections import deque
from contextlib import suppress

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from dgapp.core.monitor import Cancelled, Progress
from dgapp.core.network import Network
from dgapp.core.notice import counted
from dgapp.crossval.model import ModelResult
from dgapp.evidence.components.fitting import components_of
from dgapp.figures.progress import ProgressFigure
from dgapp.project.project import OnScreen, Run
from dgapp.project.series import Series, series_with
from dgapp.questions.catalogue import needs_of
from dgapp.reports.side_by_side.content import TITLE
from dgapp.ui.results.gallery import Requests
from dgapp.ui.results.shown_run import ShownRun, subject_of
from dgapp.ui.results.two_runs import TwoRuns
from dgapp.ui.results.view import ResultView
from dgapp.ui.shared.controls import Choice
from dgapp.ui.shared.figure_box import FigureBox
from dgapp.ui.shared.waiting import keep_alive, wait_for
from dgapp.ui.shared.widgets import button, card, column, label, panel, row
from dgapp.workspace.workspace import Workspace

_MOST_KEPT = 8  # results that are ready to be shown again
_HINT = "The defaults under Model are right as they stand, so you can run it now."


def _shows(view: ResultView | None, wanted: tuple[Run, Series, int] | None) -> bool:
    return bool(view and wanted and view.shown.subject == subject_of(*wanted))


class ResultsPage(QWidget):
    edited = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.requests = workspace, Requests(self)
        self.requests.network.connect(lambda network: self._keep(network=network))
        self.requests.on_screen.connect(lambda seen: self._keep(on_screen=seen))
        self.view: ResultView | None = None
        self._next: ResultView | None = None
        self.two_runs: TwoRuns | None = None
        self._shown: tuple[tuple[Run, ...], Run | None] = (), None  # the runs, and the current one
        self._recent: deque[ShownRun] = deque(maxlen=_MOST_KEPT)
        self._with_maps = True
        self._live = FigureBox(lambda: ProgressFigure(self._with_maps))
        self.next_button = button("Next: Report", role="primary")
        self.compare_button = button("Compare runs", self.edited.emit)
        self.compare_button.setCheckable(True)
        self.beside_button = button(
            TITLE, lambda: self.show_evidence(TITLE), tip="The findings across repeats and cohorts"
        )
        self.names_button = button(
            "Names and colours…", tip="Rename a measure, block or group, or set a colour range"
        )
        self.warnings_button = button("", self._show_notes, "caution")
        self.run_button = button("Run the analysis", role="primary")
        self.outdated = label(role="warning")
        self._about = label(role="muted", indent=8)
        self._about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        heading = label("Fitting and testing the models…", "lead")
        self._progress = card(heading, self._live)
        waiting = label("Running the analysis…", "lead")  # with no model, there is no solver
        self._waiting = panel(column(None, waiting, None))
        hints = label("There is no result yet", "title"), label(_HINT, "muted")
        for hint in (*hints, waiting):
            hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty = panel(column(None, *hints, row(None, self.run_button, None), None))
        self._at_work: QWidget = self._progress  # the page for the run that comes next
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty)
        self._stack.addWidget(self._progress)
        self._stack.addWidget(self._waiting)
        self.component = Choice("Component to show", lambda _: self.edited.emit(), 12)
        actions = (
            self.component,
            self.warnings_button,
            self.names_button,
            self.beside_button,
            self.compare_button,
            self.next_button,
        )
        header = row(label("Results", "title", wrap=False), self._about, *actions, grow=self._about)
        self.setLayout(column(header, self.outdated, self._stack, grow=self._stack))

    @property
    def live(self) -> ProgressFigure:
        assert isinstance(self._live.figure, ProgressFigure)
        return self._live.figure

    def show_evidence(self, name: str, among_findings: bool = False) -> None:
        if view := self.view:
            view.turn_to("Findings" if among_findings else "Evidence")
            if among_findings:
                view.findings.gallery.buttons[name].click()
            else:
                view.evidence.unfold(name)

    def prepare(self) -> None:
        """Clear the live figure. Making it beforehand lets a run start without a pause."""
        if self._with_maps != bool(self._workspace.analysis.method):
            self._with_maps = not self._with_maps
            self._live.redraw()
        self.live.show_progress(Progress())

    def show_progress(self, progress: Progress) -> None:
        if self._stack.currentWidget() is self._progress:
            self.live.show_progress(progress)

    def refresh(self, running: bool, busy: bool, outdated: str) -> None:
        """Show the current run, or the live figure while a new one is `running`."""
        self._make_views()
        if not running:
            analysis = self._workspace.analysis
            solves = analysis.method or needs_of(analysis).reference is not None
            self._at_work = self._progress if solves else self._waiting
        page = self._at_work if running else self.two_runs or self.view or self._empty
        self._stack.setCurrentWidget(page)
        run = self._workspace.current if page is self.view else None
        warnings = sum(notice.severity == "warning" for notice in run.result.notices) if run else 0
        self.warnings_button.setText(f"⚠ {counted(warnings, 'warning')}")
        self.warnings_button.setVisible(warnings > 0)
        self.next_button.setVisible(run is not None)
        self.names_button.setVisible(run is not None)
        self.component.setVisible(run is not None and self.component.count() > 1)
        self.beside_button.setVisible(bool(run and self.view and self.view.shown.beside))
        comparable = self._comparable()
        self.compare_button.setVisible(
            not running and len(comparable) > 1 and self._workspace.current in comparable
        )
        self._about.setText(_about(run) if run else "")
        advice = " Run again to see their effect." if self._workspace.selected == 0 else ""
        self.outdated.show_text(f"{outdated} since this run.{advice}" if run and outdated else "")
        if self.view:
            self.view.evidence.set_busy(busy)

    def _comparable(self) -> list[Run]:
        return [run for run in self._workspace.runs if isinstance(run.result, ModelResult)]

    def work_ahead(self) -> None:
        """Make the view that the next `refresh` will show, while the window stays alive."""
        if (wanted := self._wanted()) is None or _shows(self.view, wanted):
            return
        subject = subject_of(*wanted)
        with suppress(Cancelled):
            if not (shown := next((e for e in self._recent if e.subject == subject), None)):
                shown = wait_for(self, "Preparing the results", lambda _: ShownRun(*wanted))
                self._recent.append(shown)
            for box in self._make_next(wanted[0], shown).first_figures():
                keep_alive()
                _ = box.figure
            keep_alive()

    def _make_next(self, run: Run, shown: ShownRun) -> ResultView:
        if self._next:
            self._discard(self._next)
        self._next = ResultView(run, shown, self.requests)
        self._stack.addWidget(self._next)
        return self._next

    def _wanted(self) -> tuple[Run, Series, int] | None:
        """Return the current run, those beside it and its chosen component."""
        runs, run, project = self._workspace.runs, self._workspace.current, self._workspace.project
        if self._shown != (runs, run):
            self._shown, results = (runs, run), [each.result for each in runs]
            self._recent = deque((e for e in self._recent if e.stored in results), _MOST_KEPT)
            self.compare_button.setChecked(False)
            count = len(components_of(run.result)) if run else 1
            same = self.view and run and self.view.run.result.cohort is run.result.cohort
            numbers = {f"Component {k}": k for k in range(1, count + 1)}
            self.component.offer(numbers, self.component.value if same else 1, 1)
        return (run, series_with(project, run), self.component.value) if project and run else None

    def _make_views(self) -> None:
        """Replace the view of the current run, and the comparison, if they are out of date."""
        wanted, run, tab = self._wanted(), self._workspace.current, 0
        if self.two_runs and not self.compare_button.isChecked():
            self._discard(self.two_runs)
            self.two_runs = None
        if self.view and not _shows(self.view, wanted):
            tab = self.view.tabs.currentIndex() if run and run.result is self.view.run.result else 0
            self._discard(self.view)
            self.view = None
        if run and wanted and self.view is None:
            made = self._next if _shows(self._next, wanted) else None
            self.view, self._next = made or self._make_next(run, ShownRun(*wanted)), None
            if tab:
                self.view.tabs.setCurrentIndex(tab)
        if run and self.compare_button.isChecked() and self.two_runs is None:
            self.two_runs = TwoRuns(self._comparable(), run)
            self._stack.addWidget(self.two_runs)

    def _show_notes(self) -> None:
        if self.view:
            self.view.turn_to("Notes")

    def _discard(self, page: QWidget) -> None:
        self._stack.removeWidget(page)
        page.deleteLater()

    def _keep(self, **changes: Network | OnScreen) -> None:
        if self._workspace.result:
            self._workspace.change_run(self._workspace.result, **changes)
            self.edited.emit()


def _about(run: Run) -> str:
    result = run.result
    people = f"{len(result.cohort.everyone):,} people"
    if result.cohort.with_incomplete:
        people += f" ({len(result.cohort):,} in the model)"
    parts = run.name_and_method, people
    return " · ".join(filter(None, (*parts, result.title)))
