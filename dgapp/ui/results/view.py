"""One result, with its headline, figures and tables."""

import re

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QSizePolicy, QSplitter, QTabWidget, QWidget

from dgapp.core.notice import sentences
from dgapp.crossval.model import ModelResult
from dgapp.crossval.scores import NOT_ACCURACY
from dgapp.evidence.catalogue import evidence_in
from dgapp.project.project import OnScreen, Run
from dgapp.questions.catalogue import question_of
from dgapp.questions.question import Headline
from dgapp.ui.results.evidence_tab import EvidenceTab
from dgapp.ui.results.feature_panel import FeaturePanel
from dgapp.ui.results.findings_panel import FindingsPanel
from dgapp.ui.results.findings_tab import FindingsTab
from dgapp.ui.results.gallery import Focus, Requests
from dgapp.ui.results.model_tabs import ModelViews, accuracy_button
from dgapp.ui.results.own_tab import OwnTab
from dgapp.ui.results.shown_run import ShownRun
from dgapp.ui.shared import preferences
from dgapp.ui.shared.feedback import notice_labels
from dgapp.ui.shared.figure_box import FigureBox
from dgapp.ui.shared.widgets import PlainLabel, column, label, row, stacked

_WITH_FEATURES = ("Weight maps", "Weights")


def headline_labels(headline: Headline, role: str) -> list[PlainLabel]:
    """Return labels for the findings and the model, with no line break inside "r = 0.3"."""
    findings, *model = (re.sub(r" ([=<]) ", "\u00a0\\1\u00a0", part) for part in headline)
    return [label(findings, role), label(sentences(*model), "muted")]


class ResultView(QWidget):
    def __init__(self, run: Run, shown: ShownRun, requests: Requests) -> None:
        super().__init__()
        self.run, self.shown, result, first = run, shown, shown.result, shown.component == 1
        self.setProperty("simulated", result.cohort.simulated)
        self.headline, self.details = headline_labels(shown.headline, "lead")
        self.model = None
        if isinstance(result, ModelResult):
            self.model = ModelViews(
                Focus(result, shown.weights, self), run, requests, shown.has_proteins
            )
        seen = run.on_screen if first else None  # the report's main part has the first
        self.findings = FindingsTab(shown, requests, seen or OnScreen())
        if first:
            self.findings.chosen.connect(requests.on_screen)
        self.evidence = EvidenceTab(shown, requests)
        notes = notice_labels(shown.run.result.notices)
        own = ((kind, found) for kind, found in evidence_in(result) if kind.has_own_tab)
        pages = {
            **{kind.name: OwnTab(result, kind, found) for kind, found in own},
            "Findings": self.findings,
            **(self.model.pages if self.model else {}),
            "Evidence": self.evidence if self.evidence.cards else None,
            "Notes": stacked(column(*notes)) if notes else None,
        }
        self.pages = {name: page for name, page in pages.items() if page}
        self.tabs = QTabWidget()
        for name, page in self.pages.items():
            if name not in _WITH_FEATURES:  # or it would widen the window beside their table
                page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self.tabs.addTab(
                page, f"Notes ({len(run.result.notices)})" if name == "Notes" else name
            )

        panes = QSplitter(childrenCollapsible=False, handleWidth=10)
        panes.addWidget(self.tabs)
        if self.model:
            panes.addWidget(self.model.features)
            self.findings.selected.connect(self.model.focus.select)
        panes.setStretchFactor(0, 1)
        panes.setSizes([640, 520])
        panes.restoreState(preferences.recall("splitter", QByteArray()))
        self.accuracy_button = accuracy_button(requests)
        texts = column(self.headline, self.details, spacing=2)
        self.setLayout(column(row(texts, self.accuracy_button, grow=texts), panes, grow=panes))
        self.details.show_text(self.details.text())
        self.accuracy_button.setVisible(NOT_ACCURACY in self.headline.text() + self.details.text())
        panes.splitterMoved.connect(lambda: preferences.remember("splitter", panes.saveState()))
        self.tabs.currentChanged.connect(self._show_features)
        self._show_features(0)
        if self.findings.panel is None:  # a run of 0.1.0 opens on its weights
            self.tabs.setCurrentIndex(1)

    @property
    def manual_page(self) -> str:
        """The page of the manual that explains the tab on show."""
        pages = {
            "Panel": "accuracy.md#a-panel",
            "Findings": question_of(self.run.result).manual_page,
            "Evidence": "evidence.md",
        }
        return pages.get(list(self.pages)[self.tabs.currentIndex()], "results.md")

    def first_figures(self) -> list[FigureBox]:
        """Return those of the tab on which it opens."""
        page = self.tabs.currentWidget()
        return [box for box in page.findChildren(FigureBox) if box.isVisibleTo(page)]

    def turn_to(self, name: str) -> None:
        self.tabs.setCurrentWidget(self.pages[name])

    def find_feature(self) -> None:
        panel: FindingsPanel | FeaturePanel | None = self.findings.panel
        if self.model and not (panel and panel.isVisible()):
            panel = self.model.features
        if panel:
            if not panel.isVisible():
                self.turn_to("Findings" if panel is self.findings.panel else "Weights")
            panel.search.setFocus()
            panel.search.selectAll()

    def _show_features(self, tab: int) -> None:
        if self.model:
            self.model.features.setVisible(list(self.pages)[tab] in _WITH_FEATURES)
