"""One result, with its headline, figures and tables, or two results side by side."""

import re
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QGridLayout, QSplitter, QTabWidget, QWidget

from dgapp.crossval.features import Quantity, Shown, feature_rows
from dgapp.crossval.model import Result
from dgapp.evidence.catalogue import EVIDENCE, evidence_in
from dgapp.figures.figure import Figure
from dgapp.figures.mosaic import MosaicFigure
from dgapp.figures.weight_maps import Look, weight_maps
from dgapp.project.project import Run
from dgapp.reports.figures.weight_figures import bars, brain_title
from dgapp.reports.headline import headline_parts
from dgapp.reports.tables.two_runs import comparison_table
from dgapp.ui.results import model_tabs
from dgapp.ui.results.brain_tab import BrainTab
from dgapp.ui.results.evidence_tab import EvidenceTab
from dgapp.ui.results.feature_panel import FeaturePanel
from dgapp.ui.results.gallery import Focus, Gallery, Requests, content_plate, fixed_figure
from dgapp.ui.results.model_tabs import weights_tab
from dgapp.ui.results.network_tab import NetworkTab
from dgapp.ui.shared import preferences
from dgapp.ui.shared.controls import Choice
from dgapp.ui.shared.feedback import notice_labels
from dgapp.ui.shared.table_view import titled_table
from dgapp.ui.shared.widgets import PlainLabel, column, label, panel, row, scrolling, stacked

_WIDE = ("Performance", "Evidence", "Tuning", "Notes")  # they say nothing of single features


def headline_labels(result: Result, role: str) -> tuple[PlainLabel, PlainLabel]:
    """Return labels for the finding and its details, with no line break inside "r = 0.3"."""
    finding, details = (re.sub(r" ([=<]) ", "\u00a0\\1\u00a0", p) for p in headline_parts(result))
    if not result.chosen.overall.found and not result.chosen.refit.empty:
        details = f"With no link confirmed, what was selected may be just noise. {details}"
    return label(finding, role), label(details, "muted")


class ResultView(QWidget):
    def __init__(self, run: Run, requests: Requests) -> None:
        super().__init__()
        self.run, result = run, run.result
        self.setProperty("simulated", result.cohort.simulated)
        self.headline, self.details = headline_labels(result, "lead")
        self.focus = focus = Focus(result, self)
        self.brain = BrainTab(focus) if any(row.region for row in focus.rows) else None
        pages: dict[str, QWidget | None] = {"Brain": self.brain, "Weights": weights_tab(focus)}
        own = {result.model.words.tab: model_tabs.scores_tab(focus)}
        pages = {**own, **pages} if result.model.plots_first else {**pages, **own}
        for kind, found in evidence_in(result):
            if views := kind.views(result, found):
                pages[kind.name] = Gallery(focus, [content_plate(*view) for view in views.items()])
        if any(not row.region for row in focus.rows):
            pages["Network"] = NetworkTab(focus, run.network, requests)
        notes = notice_labels(result.notices) or [label("There is nothing to note.", "muted")]
        pages["Performance"] = model_tabs.performance_tab(focus)
        pages["Evidence"] = self.evidence = EvidenceTab(focus, run, requests)
        pages["Tuning"] = model_tabs.tuning_tab(focus)
        pages["Notes"] = stacked(column(*notes))
        self.pages = {name: page for name, page in pages.items() if page}
        self.tabs, self.features = QTabWidget(), FeaturePanel(focus)
        for name, page in self.pages.items():
            self.tabs.addTab(page, f"Notes ({len(result.notices)})" if name == "Notes" else name)

        panes = QSplitter(childrenCollapsible=False, handleWidth=10)
        panes.addWidget(self.tabs)
        panes.addWidget(self.features)
        panes.setStretchFactor(0, 1)
        panes.setSizes([700, 430])
        panes.restoreState(preferences.recall("splitter", QByteArray()))
        texts = column(self.headline, self.details, spacing=2)
        self.setLayout(column(texts, panes, grow=panes))
        self.details.show_text(self.details.text())
        panes.splitterMoved.connect(lambda: preferences.remember("splitter", panes.saveState()))
        self.tabs.currentChanged.connect(self._show_features)
        self._show_features(0)

    @property
    def shows_evidence(self) -> bool:
        """Whether the Evidence tab, or the tab of one kind of evidence, is on show."""
        names = {"Evidence", *(kind.name for kind in EVIDENCE)}
        return any(self.pages[name].isVisible() for name in names & self.pages.keys())

    def turn_to(self, name: str) -> None:
        self.tabs.setCurrentWidget(self.pages[name])

    def find_feature(self) -> None:
        if self.features.isHidden():
            self.turn_to("Weights")
        self.features.search.setFocus()
        self.features.search.selectAll()

    def _show_features(self, tab: int) -> None:
        self.features.setHidden(list(self.pages)[tab] in (*_WIDE, self.run.result.model.words.tab))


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
        first, second = runs = [choice.value for choice in self.choices]
        self.setProperty("simulated", any(run.result.cohort.simulated for run in runs))
        grid = QGridLayout()
        grid.setHorizontalSpacing(16)
        for number, run in enumerate(runs):
            grid.addWidget(headline_labels(run.result, "")[0], 0, number)
            grid.setColumnStretch(number, 1)
            drawn = any(f.region for block in run.result.cohort.blocks for f in block.features)
            for line, make in enumerate([_bars, _mosaic] if drawn else [_bars], start=2):
                grid.addWidget(fixed_figure(partial(make, run), 360), line, number)
        table = comparison_table((first.name, second.name), (first.result, second.result))
        grid.addWidget(titled_table(table), 1, 0, 1, 2)
        self._area.setWidget(panel(column(grid, None, margin=10, spacing=14)))


def _bars(run: Run) -> Figure:
    return bars(run.result, Shown(), feature_rows(run.result, Shown()), run.name)


def _mosaic(run: Run) -> Figure:
    result, look = run.result, Look(radiological=preferences.recall("radiological", False))
    weights, *_ = weight_maps(result.cohort, feature_rows(result, Shown()), Quantity.WEIGHT)
    return MosaicFigure(brain_title(result, run.name, weights, look), weights, look, 2)
