"""An open study: its steps, its data and its latest result."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from dgapp import workflow
from dgapp.core.cohort import Cohort
from dgapp.core.methods import METHODS
from dgapp.core.notice import Notice
from dgapp.core.result import Result
from dgapp.core.study import Analysis, Study
from dgapp.ui.data_page import DataPage
from dgapp.ui.job import JobRunner
from dgapp.ui.model_page import ModelPage
from dgapp.ui.results_page import ResultsPage
from dgapp.ui.widgets import column, row, simulated_badge

DATA, MODEL, RESULTS = range(3)


class Workspace(QWidget):
    changed = Signal()
    announced = Signal(str)

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self.study: Study | None = None
        self.cohort: Cohort | None = None
        self.result: Result | None = None
        self._analysing = False

        self.data, self.model, self.results = DataPage(), ModelPage(), ResultsPage()
        self.rail, self._pages = QListWidget(), QStackedWidget()
        self.rail.setProperty("role", "rail")
        self.rail.setAccessibleName("Steps")
        self.rail.setFixedWidth(160)
        for page in (self.data, self.model, self.results):
            self.rail.addItem("")
            self._pages.addWidget(page)
        self.badge = simulated_badge()
        layout = row(self.rail, column(self._pages, margin=14))
        layout.setSpacing(0)
        self.setLayout(layout)

        self.rail.currentRowChanged.connect(self._show_step)
        self.data.next_requested.connect(lambda: self.rail.setCurrentRow(MODEL))
        self.model.edited.connect(self._analysis_edited)
        self.model.run_requested.connect(self.run)
        jobs.progressed.connect(self.results.show_progress)
        jobs.failed.connect(self._failed)
        jobs.cancelled.connect(self._cancelled)
        jobs.busy_changed.connect(self._refresh)

    @property
    def outdated(self) -> bool:
        if self.result is None or self.study is None:
            return False
        same_data = self.cohort and self.cohort.fingerprint == self.result.cohort.fingerprint
        return not same_data or self.study.analysis != self.result.analysis

    @property
    def can_run(self) -> bool:
        return self.cohort is not None and not self._jobs.busy

    def open(self, study: Study, keep_result: bool) -> None:
        self._jobs.stop()
        if not keep_result:
            self.result = None
            self.results.show_result(None)
        self.study, self.cohort = study, None
        self.data.show_cohort(None)
        self.model.show_analysis(study.analysis, len(study.blocks), people=0)
        self._clear_problems()
        self.rail.setCurrentRow(DATA)
        self._jobs.start(partial(workflow.load, study), self._loaded)

    def run(self) -> None:
        if self.study and self.can_run:
            self._analysing = True
            self.results.begin_run(self.study.analysis.canonical)
            self._clear_problems()
            self._jobs.start(partial(workflow.run, self.study), self._finished)
            self.rail.setCurrentRow(RESULTS)

    def _loaded(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self.data.show_cohort(cohort)
        if self.study:  # its settings may have been edited meanwhile
            self.model.show_analysis(self.study.analysis, len(cohort.blocks), len(cohort))
        self._refresh()

    def _finished(self, result: Result) -> None:
        self._analysing = False
        self.result = result
        self.results.show_result(result)
        self._loaded(result.cohort)  # a run reads the files afresh
        self.announced.emit("The analysis is finished.")

    def _failed(self, notice: Notice) -> None:
        step, page = (MODEL, self.model) if self._analysing else (DATA, self.data)
        page.problem.report(notice)
        self.rail.setCurrentRow(step)
        self._analysing = False
        self._refresh()

    def _cancelled(self) -> None:
        if self._analysing and self.result is None:
            self.rail.setCurrentRow(MODEL)
        self._analysing = False
        self._refresh()
        self.announced.emit("Cancelled.")

    def _analysis_edited(self, analysis: Analysis) -> None:
        if self.study:
            self.study = self.study.model_copy(update={"analysis": analysis})
        self.model.problem.report(None)
        self._refresh()

    def _clear_problems(self) -> None:
        self.data.problem.report(None)
        self.model.problem.report(None)

    def _show_step(self, step: int) -> None:
        self._pages.setCurrentIndex(step)
        self._refresh()

    def _refresh(self) -> None:
        if self.study is None:
            return
        busy, method = self._jobs.busy, METHODS[self.study.analysis.method].label
        data = f"{len(self.cohort):,} people" if self.cohort else "Needs attention"
        results = "Outdated" if self.outdated else "Ready" if self.result else "Not run yet"
        steps = (
            ("Data", "Reading…" if busy and not self._analysing else data),
            ("Model", f"{method}, ready" if self.cohort else "Needs data"),
            ("Results", "Running…" if self._analysing else results),
        )
        for step, (name, state) in enumerate(steps):
            self.rail.item(step).setText(f"{step + 1}  {name}\n    {state}")
        self.model.run_button.setEnabled(self.can_run)
        self.data.edit_button.setEnabled(not busy)
        self.results.set_state(self._analysing, self.outdated)

        showing_result = self.rail.currentRow() == RESULTS and not self._analysing
        shown = self.result.cohort if self.result and showing_result else self.cohort
        self.badge.setVisible(shown is not None and shown.simulated)
        self.changed.emit()
