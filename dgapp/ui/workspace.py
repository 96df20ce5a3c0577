"""An open study: its steps, its data and its runs."""

import re
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from dgapp.core.cohort import Cohort
from dgapp.core.methods import METHODS
from dgapp.core.network import Network
from dgapp.core.notice import Notice
from dgapp.core.project import Project, Run
from dgapp.core.result import Result
from dgapp.core.study import Analysis, Study
from dgapp.readers.source_files import file_stamps, source_paths
from dgapp.ui import background, feedback
from dgapp.ui.background import Opened
from dgapp.ui.data_page import DataPage
from dgapp.ui.job import JobRunner
from dgapp.ui.model_page import ModelPage
from dgapp.ui.report_page import ReportPage
from dgapp.ui.results.evidence_tab import VIEWS
from dgapp.ui.results.page import ResultsPage
from dgapp.ui.results.runs import RunList
from dgapp.ui.widgets import column, label, panel, row, simulated_badge

DATA, MODEL, RESULTS, REPORT = range(4)
_MISSING = (
    "The files that these data came from are not all on this computer. New runs use the data "
    "stored in the project, which the File menu can export. Edit data needs the files."
)
_DIFFER = (
    "A file has changed since these data were stored in the project. The next run reads the "
    "files afresh."
)


class Workspace(QWidget):
    changed = Signal()
    announced = Signal(str)

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self.study: Study | None = None
        self.cohort: Cohort | None = None
        self._stored: Cohort | None = None  # a project's data, whose files were missing
        self._stamps: dict[Result, set[Hashable]] = {}  # of each run's files, when it began
        self._analysing = self._adding = False  # a new run, or evidence to an earlier one

        self.data, self.model, self.results = DataPage(), ModelPage(), ResultsPage()
        self.report = ReportPage()
        self.rail, self._pages = QListWidget(), QStackedWidget()
        self.rail.setProperty("role", "rail")
        self.rail.setAccessibleName("Steps")
        self.rail.setSizeAdjustPolicy(QListWidget.SizeAdjustPolicy.AdjustToContents)
        self.rail.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.runs, self._runs_heading = RunList(), label(role="muted")
        self._runs_heading.setIndent(14)
        side = panel(column(self.rail, self._runs_heading, self.runs, grow=self.runs), "side")
        side.setFixedWidth(160)
        side.setContentsMargins(0, 0, 1, 0)
        for page in (self.data, self.model, self.results, self.report):
            self.rail.addItem("")
            self._pages.addWidget(page)
        self.badge = simulated_badge()
        layout = row(side, column(self._pages, margin=12))
        layout.setSpacing(0)
        self.setLayout(layout)

        self.rail.currentRowChanged.connect(self._show_step)
        self.data.next_requested.connect(lambda: self.rail.setCurrentRow(MODEL))
        self.model.edited.connect(self._analysis_edited)
        self.model.run_requested.connect(self.run)
        self.results.run_requested.connect(self.run)
        self.runs.changed.connect(self._show_run)
        self.runs.itemClicked.connect(
            lambda: self.rail.setCurrentRow(max(RESULTS, self.rail.currentRow()))
        )
        self.results.next_requested.connect(lambda: self.rail.setCurrentRow(REPORT))
        self.results.network_opened.connect(self._network_opened)
        self.results.evidence_requested.connect(self._add_evidence)
        self.report.edited.connect(self.changed)
        jobs.progressed.connect(self.results.show_progress)
        jobs.failed.connect(self._failed)
        jobs.cancelled.connect(self._cancelled)
        jobs.busy_changed.connect(self.refresh)

    @property
    def result(self) -> Result | None:
        return self.runs.current.result if self.runs.current else None

    @property
    def project(self) -> Project | None:
        notes, runs = self.report.notes.toPlainText(), tuple(self.runs.runs)
        if self.study is None:
            return None
        return Project(self.study, self.cohort, runs, notes, self.report.omitted)

    @property
    def input_files(self) -> set[Path]:
        studies = filter(None, (self.study, *(run.study for run in self.runs.runs)))
        files = {path for study in studies for path in source_paths(study)}
        new_cohorts = (each.cohort for run in self.runs.runs for each in run.replications)
        return files | {table.file for cohort in new_cohorts for table in cohort.tables}

    @property
    def outdated(self) -> str:
        """What has changed since the shown run, or nothing."""
        run = self.runs.current
        if run is None or self.study is None:
            return ""
        same_data = self.cohort and self.cohort.fingerprint == run.result.cohort.fingerprint
        changes = ["data"] * (not same_data)
        changes += ["settings"] * (
            self.study.analysis.without_evidence != run.result.analysis.without_evidence
        )
        if changes:
            return f"The {' and the '.join(changes)} have changed"
        moved = file_stamps(run.study) != self._stamps.get(run.result)
        return "Data files have been saved or moved" * moved

    @property
    def manual_page(self) -> str:
        view = self.results.view
        if view and any(
            view.pages[name].isVisible() for name in {"Evidence", "Chain"} & view.pages.keys()
        ):
            return "evidence.md"
        return ("window.md#data", "choosing.md", "results.md", "saving.md")[self.rail.currentRow()]

    @property
    def analysing(self) -> bool:
        return self._analysing or self._adding

    @property
    def can_run(self) -> bool:
        return self.cohort is not None and not self._jobs.busy

    def open(self, study: Study, keep_runs: bool) -> None:
        """And read its files."""
        kept = self.project if keep_runs else None
        self._show(replace(kept, study=study, cohort=None) if kept else Project(study))

    def open_project(self, opened: Opened) -> None:
        project = opened.project
        self._jobs.stop()
        self._stamps = dict(opened.stamps)
        self._show(project)
        if project.cohort:
            self._stored = project.cohort if opened.files_missing else None
            self.data.show_note(_MISSING if self._stored else _DIFFER * opened.files_differ)
        if project.runs:
            self.rail.setCurrentRow(RESULTS)

    def run(self) -> None:
        if self.study and self.can_run:
            self._analysing = True
            self.results.begin_run(self.study.analysis.canonical)
            self._clear_problems()
            finished = partial(self._finished, self.study, file_stamps(self.study))
            self._jobs.start(partial(background.run, self.study, self._stored), finished)
            self.rail.setCurrentRow(RESULTS)

    def _show(self, project: Project) -> None:
        self._jobs.stop()
        self.study, self.cohort, self._stored = project.study, None, None
        self._stamps = {r.result: self._stamps.get(r.result, {None}) for r in project.runs}
        self.data.show_cohort(None)
        self.model.show_analysis(project.study.analysis, len(project.study.blocks), people=0)
        self.rail.setCurrentRow(DATA)
        self.report.show_choices(project.notes, project.omitted)
        self.runs.show_runs(project.runs)
        self._clear_problems()
        if project.cohort:
            self._loaded(project.cohort)
        else:
            self._jobs.start(partial(background.load, project.study), self._loaded)

    def _loaded(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self.data.show_cohort(cohort)
        self.results.prepare()
        if self.study:  # its settings may have been edited meanwhile
            self.model.show_analysis(self.study.analysis, len(cohort.blocks), len(cohort))
        self.refresh()

    def _show_run(self) -> None:
        self.results.show_run(self.runs.current, self.runs.runs)
        self.refresh()

    def _finished(self, study: Study, stamps: set[Hashable], result: Result) -> None:
        self._analysing = False
        self._stamps[result] = stamps
        taken = (re.match(r"Run (\d+)", run.name) for run in self.runs.runs)
        number = 1 + max([len(self.runs.runs), *(int(found[1]) for found in taken if found)])
        self.runs.add(Run.numbered(number, study, result))
        self._loaded(result.cohort)  # a run reads the files afresh
        self.data.show_note(_MISSING * (result.cohort is self._stored))
        self.announced.emit("The analysis is finished.")

    def _network_opened(self, network: Network) -> None:
        if self.result:
            self.runs.change(self.result, network=network)

    def _add_evidence(self, key: str, value: object) -> None:
        run = self.runs.current
        if run is None or self._jobs.busy:
            return self.announced.emit("Wait for the running job to end, or cancel it.")
        self._adding, wanted = True, run.result.analysis.with_setting(key, value)

        def added(result: Result) -> None:
            self._adding, self._stamps[result] = False, self._stamps.get(run.result, {None})
            self.runs.change(run.result, result=result, study=run.study.changed(analysis=wanted))
            if self.result is result:
                self.results.show_evidence(VIEWS[key])
            self.announced.emit(f"The evidence is added to “{run.name}”.")

        self._jobs.start(partial(background.add_evidence, run.result, wanted), added)

    def _failed(self, notice: Notice) -> None:
        if self._adding:
            self._adding = False
            self.refresh()
            return feedback.report(self, notice)
        step, page = (MODEL, self.model) if self._analysing else (DATA, self.data)
        page.problem.report(notice)
        self.rail.setCurrentRow(step)
        self._analysing = False
        self.refresh()

    def _cancelled(self) -> None:
        if self._analysing and self.result is None:
            self.rail.setCurrentRow(MODEL)
        self._analysing = self._adding = False
        self.refresh()
        self.announced.emit("Cancelled.")

    def _analysis_edited(self, analysis: Analysis) -> None:
        if self.study:
            self.study = self.study.model_copy(update={"analysis": analysis})
        self.model.problem.report(None)
        self.refresh()

    def _clear_problems(self) -> None:
        self.data.problem.report(None)
        self.model.problem.report(None)

    def _show_step(self, step: int) -> None:
        self._pages.setCurrentIndex(step)
        self.refresh()

    def refresh(self) -> None:
        if self.study is None:
            return
        busy, method = self._jobs.busy, METHODS[self.study.analysis.method].label
        data = f"{len(self.cohort):,} people" if self.cohort else "Needs attention"
        outdated = self.outdated
        results = "Outdated" if outdated else "Ready" if self.result else "Not run yet"
        steps = (
            ("Data", "Reading…" if busy and not self.analysing else data),
            ("Model", f"{method}, ready" if self.cohort else "Needs data"),
            ("Results", "Running…" if self.analysing else results),
            ("Report", "Ready" if self.result else "Needs a run"),
        )
        for step, (name, state) in enumerate(steps):
            self.rail.item(step).setText(f"{step + 1}  {name}\n    {state}")
        self.model.run_button.setEnabled(self.can_run)
        self.data.edit_button.setEnabled(not busy)
        self.results.run_button.setEnabled(self.can_run)
        self.results.set_state(self._analysing, outdated)
        if self.results.view:
            self.results.view.evidence.set_busy(busy)
        self.report.show_run(self.runs.current, outdated)
        self._runs_heading.setText("Runs" * bool(self.runs.runs))

        showing_result = self.rail.currentRow() >= RESULTS + self._analysing
        shown = self.result.cohort if self.result and showing_result else self.cohort
        self.badge.setVisible(shown is not None and shown.simulated)
        self.changed.emit()
