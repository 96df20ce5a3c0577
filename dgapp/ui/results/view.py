"""One result: the headline, then its figures and tables, beside the table of features."""

import re

from PySide6.QtCore import QByteArray, Signal
from PySide6.QtWidgets import QLabel, QSplitter, QTabWidget, QWidget

from dgapp.core.project import Run
from dgapp.core.result import CanonicalResult, Result
from dgapp.reports.headline import found_a_link, headline_parts
from dgapp.ui import preferences
from dgapp.ui.results import model_tabs, score_tabs
from dgapp.ui.results.brain_tab import BrainTab
from dgapp.ui.results.evidence_tab import EvidenceTab, chain_tab
from dgapp.ui.results.feature_panel import FeaturePanel
from dgapp.ui.results.focus import Focus
from dgapp.ui.results.network_tab import NetworkTab
from dgapp.ui.results.weights_tab import weights_tab
from dgapp.ui.widgets import column, label, notice_labels, stacked

_WIDE = (
    "Scores",
    "Prediction",
    "Performance",
    "Evidence",
    "Tuning",
    "Notes",
)  # they have nothing to say of single features


def headline_labels(result: Result, role: str) -> tuple[QLabel, QLabel]:
    finding, details = (re.sub(r" ([=<]) ", "\u00a0\\1\u00a0", p) for p in headline_parts(result))
    if not found_a_link(result) and any(w.any() for w in result.chosen.refit.weights):
        details = f"With no link confirmed, what was selected may be just noise. {details}"
    return label(finding, role), label(details, "muted")


class ResultView(QWidget):
    network_opened = Signal(object)

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run, result = run, run.result
        self.setProperty("simulated", result.cohort.simulated)
        self.headline, self.details = headline_labels(result, "lead")
        self.focus = focus = Focus(result, self)
        self.brain = BrainTab(focus) if any(row.region for row in focus.rows) else None
        pages: dict[str, QWidget | None] = {"Brain": self.brain, "Weights": weights_tab(focus)}
        if isinstance(result, CanonicalResult):
            pages = {"Scores": score_tabs.scores_tab(focus, result)} | pages
        else:
            pages["Prediction"] = score_tabs.prediction_tab(focus, result)
        if result.evidence.chain and len(result.cohort.groups) > 1:
            pages["Chain"] = chain_tab(focus)
        if any(not row.region for row in focus.rows):
            pages["Network"] = network = NetworkTab(focus, run.network)
            network.opened.connect(self.network_opened)
        notes = notice_labels(result.notices) or [label("There is nothing to note.", "muted")]
        pages["Performance"] = model_tabs.performance_tab(focus)
        pages["Evidence"] = self.evidence = EvidenceTab(focus, run)
        pages["Tuning"] = model_tabs.tuning_tab(focus)
        pages["Notes"] = stacked(column(*notes))
        self.pages = {name: page for name, page in pages.items() if page}
        self.tabs, self.features = QTabWidget(), FeaturePanel(focus)
        for name, page in self.pages.items():
            self.tabs.addTab(page, f"Notes ({len(result.notices)})" if name == "Notes" else name)

        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        self._splitter.addWidget(self.tabs)
        self._splitter.addWidget(self.features)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([700, 430])
        self._splitter.restoreState(preferences.recall("splitter", QByteArray()))
        texts = column(self.headline, *[self.details] * bool(self.details.text()))
        texts.setSpacing(2)
        self.setLayout(column(texts, self._splitter, grow=self._splitter))
        self._splitter.splitterMoved.connect(
            lambda: preferences.remember("splitter", self._splitter.saveState())
        )
        self.tabs.currentChanged.connect(self._show_features)
        self._show_features(0)

    def turn_to(self, name: str) -> None:
        self.tabs.setCurrentWidget(self.pages[name])

    def find_feature(self) -> None:
        if self.features.isHidden():
            self.turn_to("Weights")
        self.features.search.setFocus()
        self.features.search.selectAll()

    def _show_features(self, tab: int) -> None:
        self.features.setHidden(list(self.pages)[tab] in _WIDE)
