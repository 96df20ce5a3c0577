"""A reviewer's questions. Each view has its answer, or a button that computes it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from dgapp.analysis.evidence.gathering import seconds_for
from dgapp.analysis.evidence.stability import suggested_size
from dgapp.core.evidence import Replication
from dgapp.core.project import Run
from dgapp.core.study import MAX_PERMUTATIONS, MAX_REPEATS
from dgapp.executors.cores import core_count
from dgapp.figures.export import Make
from dgapp.reports import evidence_figures, evidence_tables
from dgapp.reports.evidence_exports import replication_scores_csv
from dgapp.reports.headline import replication_headline
from dgapp.ui import exporting
from dgapp.ui.results.figure_box import FigureBox
from dgapp.ui.results.focus import Focus
from dgapp.ui.results.gallery import Gallery, Plate
from dgapp.ui.status_strip import duration
from dgapp.ui.table_view import titled_table
from dgapp.ui.widgets import Later, Part, button, column, label, notice_labels, panel, row, stacked

VIEWS = {
    "permutations": "Chance",
    "stability": "Stability",
    "repeats": "Repeats",
    "leave_sites_out": "Sites",
}


def _figure(make: Make, height: int) -> QWidget:
    box = FigureBox(make)
    box.setFixedHeight(height)
    return panel(column(box, row(None, box.copy_button, box.save_button)))


class EvidenceTab(QWidget):
    requested = Signal(str, object)  # a setting, and its value
    cohort_requested = Signal(bool)  # whether by the wizard, or else from a study file

    def __init__(self, focus: Focus, run: Run) -> None:
        super().__init__()
        self._run, self._result = run, run.result
        self.buttons: dict[str, QWidget] = {}
        self.numbers: dict[str, QSpinBox] = {}
        self._offers: list[QWidget] = []
        self._busy = False
        views: dict[str, Callable[[], list[Part]]] = {
            "Chance": self._chance,
            "Stability": self._stability,
            "Repeats": self._repeats,
            "Sites": self._sites,
            **({} if run.result.analysis.canonical else {"Control": self._control}),
            "New cohort": self._replication,
        }
        plates = [Plate(name, Later(partial(self._page, parts))) for name, parts in views.items()]
        self.gallery = Gallery(focus, plates)
        self.setLayout(column(self.gallery))

    def set_busy(self, busy: bool) -> None:
        """While a job runs, nothing more can be asked for."""
        self._busy = busy
        for widget in self._offers:
            widget.setEnabled(not busy)

    @staticmethod
    def _page(parts: Callable[[], list[Part]]) -> QWidget:
        return stacked(*parts())

    def _offer(self, key: str, text: str, caption: str = "", spin: QSpinBox | None = None) -> Part:
        estimate = label(role="muted", wrap=False)

        def value() -> int:
            return spin.value() if spin else True

        def show_estimate() -> None:
            seconds = seconds_for(self._result, key, value()) / core_count()
            estimate.setText(
                f"It takes about {duration(seconds)}, and can be cancelled." * bool(seconds)
            )

        self.buttons[key] = button(text, lambda: self.requested.emit(key, value()), "primary")
        self._offers += filter(None, (self.buttons[key], spin))
        self.set_busy(self._busy)
        show_estimate()
        if spin is None:
            return row(self.buttons[key], estimate, None)
        self.numbers[key] = spin
        spin.setAccessibleName(caption)
        spin.valueChanged.connect(show_estimate)
        return row(label(f"{caption}:", wrap=False), spin, self.buttons[key], estimate, None)

    @staticmethod
    def _question(question: str, explanation: str) -> list[Part]:
        return [label(question, "lead"), label(explanation, "muted")]

    def _chance(self) -> list[Part]:
        result = self._result
        spin = QSpinBox(
            minimum=19,
            maximum=MAX_PERMUTATIONS,
            singleStep=100,
            value=result.analysis.permutations or 199,
        )
        offer = self._offer("permutations", "Run the full test", "Permutations", spin)
        if result.evidence.permutation:
            figure = _figure(partial(evidence_figures.null_histograms, result), 240)
            return [offer, titled_table(evidence_tables.permutation_table(result)), figure]
        explanation = (
            "The p-values above already test the held-out people. The full test repeats the whole "
            "analysis, tuning included, on shuffled data, as some reviewers ask. With 199 "
            "permutations its smallest p is 0.005, and with 999 it is 0.001."
        )
        return [*self._question("Could it be chance?", explanation), offer]

    def _stability(self) -> list[Part]:
        result = self._result
        spin = QSpinBox(
            minimum=1,
            maximum=10_000,
            value=result.analysis.stability or suggested_size(result.cohort),
        )
        offer = self._offer("stability", "Test the stability", "Keep in each half", spin)
        if result.evidence.stability:
            hint = "To see it drawn, open Brain or Weights, and change Weight to Stability."
            return [
                label(hint, "info"),
                titled_table(evidence_tables.stability_table(result)),
                offer,
            ]
        explanation = (
            "The model is fitted to 100 random halves of the people, and keeps only a few measures "
            "in each. Those that come up again and again are stable. The fewer it keeps, the "
            "surer you can be that they are not noise."
        )
        return [*self._question("Which regions or measures are stable?", explanation), offer]

    def _repeats(self) -> list[Part]:
        result = self._result
        spin = QSpinBox(minimum=2, maximum=MAX_REPEATS, value=len(result.evidence.repeats) or 10)
        offer = self._offer("repeats", "Repeat it", "Times", spin)
        if result.evidence.repeats:
            return [titled_table(evidence_tables.repeats_table(result)), offer]
        explanation = "The cross-validation is repeated, with the people dealt into other folds."
        return [*self._question("Was it the luck of the folds?", explanation), offer]

    def _sites(self) -> list[Part]:
        result, question = self._result, "Is it the scanner?"
        notes = notice_labels([n for n in result.notices if n.code == "site-confounded"])
        if result.evidence.sites:
            return [*notes, titled_table(evidence_tables.sites_table(result))]
        if not result.cohort.site:
            explanation = (
                "This run has no sites. If your data come from several sites or scanners, choose "
                "their column on the Covariates page of Study > Edit the data, and run again. "
                "dgapp then harmonises them, and can leave out one at a time. Do this first, "
                "since evidence belongs to one run."
            )
            return self._question(question, explanation)
        explanation = (
            "The sites are already harmonised and set aside. As a harder test, each site is "
            "predicted by a model that has never seen it."
        )
        return [
            *self._question(question, explanation),
            *notes,
            self._offer("leave_sites_out", "Leave out each site"),
        ]

    def _control(self) -> list[Part]:
        if self._result.evidence.control:
            return [titled_table(evidence_tables.control_table(self._result))]
        explanation = (
            "A variant that has nothing to do with the disease should not be predictable. Name one "
            "on the gene's page of Study > Edit the data, and run again."
        )
        return self._question("Would any variant do as well?", explanation)

    def _replication(self) -> list[Part]:
        self.buttons["wizard"] = button(
            "Import a new cohort…", partial(self.cohort_requested.emit, True), "primary"
        )
        self.buttons["study"] = button(
            "Open its study file…", partial(self.cohort_requested.emit, False)
        )
        names = ", ".join(block.name for block in self._result.cohort.blocks)
        explanation = (
            "The final model is applied to other people as it is, with nothing refitted. Give "
            f"their blocks the same names as here: {names}."
        )
        offer = row(self.buttons["wizard"], self.buttons["study"], None)
        found = [
            part for each in reversed(self._run.replications) for part in self._replicated(each)
        ]
        return [*found, *self._question("Does it hold in another cohort?", explanation), offer]

    def _replicated(self, found: Replication) -> list[Part]:
        result = self._result
        export = partial(
            exporting.export_people, self, "new-cohort-scores", replication_scores_csv(found)
        )
        return [
            label(replication_headline(result, found), "lead"),
            *notice_labels([notice for notice in found.notices if notice.severity != "info"]),
            titled_table(evidence_tables.replication_table(result, found)),
            _figure(partial(evidence_figures.replication_scores, result, found), 300),
            *notice_labels([notice for notice in found.notices if notice.severity == "info"]),
            row(button("Export their scores…", export), None),
        ]


def chain_tab(focus: Focus) -> Gallery:
    result = focus.result
    table = partial(
        evidence_tables.chain_table, result.evidence.chain, result.cohort.families is not None
    )
    plates = [
        Plate("Diagram", partial(evidence_figures.chain, result), evidence_tables.CHAIN_CAUTION),
        Plate("Table", Later(lambda: titled_table(table(), whole=False))),
    ]
    return Gallery(focus, plates)
