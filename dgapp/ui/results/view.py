"""One result, with its headline, figures and tables, or two results side by side."""

import re
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QSplitter, QTabWidget, QWidget

from dgapp.core.notice import sentences
from dgapp.crossval.features import Shown, feature_rows
from dgapp.crossval.model import Result
from dgapp.evidence.components.fitting import components_of
from dgapp.evidence.findings.questions import findings_of
from dgapp.figures.figure import Figure
from dgapp.figures.mosaic import MosaicFigure
from dgapp.figures.weight_maps import Look
from dgapp.project.project import Run
from dgapp.reports.figures.weight_figures import bars, brain_maps, brain_title, has_proteins
from dgapp.reports.headline import headline_parts
from dgapp.reports.names.renaming import as_shown
from dgapp.reports.tables.two_runs import comparison_table
from dgapp.ui.results import model_tabs
from dgapp.ui.results.brain_tab import BrainTab
from dgapp.ui.results.evidence_tab import EvidenceTab
from dgapp.ui.results.feature_panel import FeaturePanel
from dgapp.ui.results.findings_tab import FindingsTab
from dgapp.ui.results.gallery import Focus, Requests, fixed_figure
from dgapp.ui.results.network_view import NetworkView
from dgapp.ui.shared import preferences
from dgapp.ui.shared.controls import Choice
from dgapp.ui.shared.feedback import notice_labels
from dgapp.ui.shared.table_view import titled_table
from dgapp.ui.shared.widgets import PlainLabel, column, label, panel, row, scrolling, stacked

_WITH_FEATURES = ("Weight maps", "Weights")


def headline_labels(result: Result, role: str) -> list[PlainLabel]:
    """Return labels for the findings and the model, with no line break inside "r = 0.3"."""
    findings, *model = (re.sub(r" ([=<]) ", "\u00a0\\1\u00a0", p) for p in headline_parts(result))
    return [label(findings, role), label(sentences(*model), "muted")]


class ResultView(QWidget):
    def __init__(self, run: Run, requests: Requests, component: int = 1) -> None:
        super().__init__()
        self.run, self.component, shown = run, component, as_shown(run)
        result = components_of(shown.result)[component - 1]
        findings = findings_of(result)
        self.setProperty("simulated", result.cohort.simulated)
        self.headline, self.details = headline_labels(result, "lead")
        self.focus = focus = Focus(result, self)
        self.findings = FindingsTab(result, findings, requests, run.result.cohort)
        self.findings.selected.connect(focus.select)
        self.brain = BrainTab(focus) if any(row.region for row in focus.rows) else None
        self.network = NetworkView(focus, run.network, requests)
        self.evidence = EvidenceTab(focus, shown, run.result, requests)
        network = [self.network.plate] if run.network or has_proteins(run.result.cohort) else []
        notes = notice_labels(shown.result.notices)
        pages = {
            "Findings": self.findings,
            "Weight maps": self.brain,
            "Weights": model_tabs.weights_tab(focus, network),
            result.model.words.tab: model_tabs.performance_tab(focus),
            "Evidence": self.evidence,
            "Notes": stacked(column(*notes)) if notes else None,
        }
        self.pages = {name: page for name, page in pages.items() if page}
        self.tabs, self.features = QTabWidget(), FeaturePanel(focus)
        for name, page in self.pages.items():
            if name not in _WITH_FEATURES:  # or it would widen the window beside their table
                page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self.tabs.addTab(
                page, f"Notes ({len(run.result.notices)})" if name == "Notes" else name
            )

        panes = QSplitter(childrenCollapsible=False, handleWidth=10)
        panes.addWidget(self.tabs)
        panes.addWidget(self.features)
        panes.setStretchFactor(0, 1)
        panes.setSizes([640, 520])
        panes.restoreState(preferences.recall("splitter", QByteArray()))
        texts = column(self.headline, self.details, spacing=2)
        self.setLayout(column(texts, panes, grow=panes))
        self.details.show_text(self.details.text())
        panes.splitterMoved.connect(lambda: preferences.remember("splitter", panes.saveState()))
        self.tabs.currentChanged.connect(self._show_features)
        self._show_features(0)
        if findings is None:  # a run of 0.1.0 opens on its weights
            self.tabs.setCurrentIndex(1)

    @property
    def manual_page(self) -> str:
        """The page of the manual that explains the tab on show."""
        pages = {"Findings": "findings.md", "Evidence": "evidence.md"}
        return pages.get(list(self.pages)[self.tabs.currentIndex()], "results.md")

    def turn_to(self, name: str) -> None:
        self.tabs.setCurrentWidget(self.pages[name])

    def find_feature(self) -> None:
        own = self.findings.panel
        panel = own if own and own.isVisible() else self.features
        if panel.isHidden():
            self.turn_to("Weights")
        panel.search.setFocus()
        panel.search.selectAll()

    def _show_features(self, tab: int) -> None:
        self.features.setVisible(list(self.pages)[tab] in _WITH_FEATURES)


class SideBySide(QWidget):
    def __init__(self, runs: Sequence[Run], first: Run) -> None:
        super().__init__()
        self.choices = [Choice(f"{side} run", lambda _: self._show()) for side in ("Left", "Right")]
        other = next(run for run in runs if run is not first)
        older_first = sorted((first, other), key=runs.index, reverse=True)
        for choice, run in zip(self.choices, older_first, strict=True):
            choice.offer({each.name: each for each in runs}, run)
        self._area = scrolling(QWidget())
        self.setLayout(column(row(*self.choices), self._area, grow=self._area))
        self._show()

    def _show(self) -> None:
        first, second = runs = [as_shown(choice.value) for choice in self.choices]
        self.setProperty("simulated", any(run.result.cohort.simulated for run in runs))
        grid = QGridLayout()
        grid.setHorizontalSpacing(16)
        for number, run in enumerate(runs):
            grid.addLayout(column(*headline_labels(run.result, ""), None, spacing=2), 0, number)
            grid.setColumnStretch(number, 1)
            drawn = any(f.region for block in run.result.cohort.blocks for f in block.features)
            for line, make in enumerate([_bars, _mosaic] if drawn else [_bars], start=2):
                grid.addWidget(fixed_figure(partial(make, run), height=360), line, number)
        table = comparison_table((first.name, second.name), (first.result, second.result))
        grid.addWidget(titled_table(table), 1, 0, 1, 2)
        self._area.setWidget(panel(column(grid, None, margin=10, spacing=14)))


def _bars(run: Run) -> Figure:
    return bars(run.result, Shown(), feature_rows(run.result, Shown()), run.name)


def _mosaic(run: Run) -> Figure:
    result, look = run.result, Look(radiological=preferences.recall("radiological", False))
    weights, *_ = brain_maps(result, Shown(), feature_rows(result, Shown()))
    return MosaicFigure(brain_title(result, run.name, weights, look), weights, look, 2)
