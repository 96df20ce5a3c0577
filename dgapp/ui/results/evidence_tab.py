"""A reviewer's questions. Each view has its answer, or a button that computes it."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from dgapp.core.settings import Setting
from dgapp.evidence.catalogue import EVIDENCE
from dgapp.evidence.kind import Evidence
from dgapp.evidence.replication.replication import Replication, replication_content
from dgapp.executors.cores import core_count
from dgapp.project.project import Run
from dgapp.reports.files.result_files import replication_files
from dgapp.ui.results.gallery import Focus, Gallery, Plate, Requests, content_widget
from dgapp.ui.shared import exporting
from dgapp.ui.shared.feedback import notice_labels
from dgapp.ui.shared.setting_control import NumberBox
from dgapp.ui.shared.waiting import duration
from dgapp.ui.shared.widgets import Later, Part, button, column, label, row, stacked


class EvidenceTab(QWidget):
    def __init__(self, focus: Focus, run: Run, requests: Requests) -> None:
        super().__init__()
        self._run, self._result, self._requests = run, run.result, requests
        self.buttons: dict[str, QWidget] = {}
        self.numbers: dict[str, NumberBox] = {}
        self._offers: list[QWidget] = []
        self._busy = False
        kinds = [kind for kind in EVIDENCE if kind.applies(run.result.model)]
        kinds = [kind for kind in kinds if kind.setting or not kind.own_tab]
        plates = [Plate(kind.name, Later(partial(self._view, kind))) for kind in kinds]
        self.gallery = Gallery(focus, [*plates, Plate("New cohort", Later(self._replication))])
        self.setLayout(column(self.gallery))

    def set_busy(self, busy: bool) -> None:
        """Disable the controls that ask for evidence while a job runs."""
        self._busy = busy
        for widget in self._offers:
            widget.setEnabled(not busy)

    def _view(self, kind: Evidence[Any]) -> QWidget:
        result, setting = self._result, kind.setting
        found, obstacle = kind.found_in(result), kind.obstacle(result.cohort)
        parts: list[Part] = [*notice_labels([n for n in result.notices if n.code in kind.notices])]
        if setting and not obstacle and not (found and setting.type is bool):
            parts.append(self._offer(kind, setting))
        if found:
            return stacked(*parts, *map(content_widget, kind.content(result, found)))
        explanation = obstacle or (setting.help if setting else "Run the analysis again to see it.")
        return stacked(*_question(kind.question, explanation), *parts)

    def _offer(self, kind: Evidence[Any], setting: Setting[Any]) -> Part:
        """Return the controls that ask for this evidence, with the time that it would take."""
        result, estimate = self._result, label(role="muted", wrap=False)
        spin = None if setting.type is bool else NumberBox(setting)

        def value() -> Any:
            return spin.number if spin else True

        def show_estimate() -> None:
            seconds = kind.cost(result, value()) * result.seconds_per_fold / core_count()
            text = f"It takes about {duration(seconds)}, and can be cancelled."
            estimate.setText(text if seconds else "")

        start = button(kind.action, lambda: self._requests.evidence.emit(kind, value()), "primary")
        self.buttons[setting.key], controls = start, list[QWidget]([start])
        if spin:
            self.numbers[setting.key] = spin
            spin.setMinimum(kind.fewest)
            spin.suggest(result.cohort)
            if kind.is_wanted(result.analysis):
                spin.show_number(result.analysis[setting])
            spin.valueChanged.connect(show_estimate)
            controls = [label(f"{setting.label}:", wrap=False), spin, start]
        self._offers += controls
        self.set_busy(self._busy)
        show_estimate()
        return row(*controls, estimate, None)

    def _replication(self) -> QWidget:
        ask = self._requests.new_cohort.emit
        self.buttons["wizard"] = button("Import a new cohort…", partial(ask, True), "primary")
        self.buttons["study"] = button("Open its study file…", partial(ask, False))
        names = ", ".join(block.name for block in self._result.cohort.blocks)
        explanation = (
            "The final model is applied to other people as it is, with nothing refitted. Give "
            f"their blocks the same names as here: {names}."
        )
        offer = row(self.buttons["wizard"], self.buttons["study"], None)
        found = [part for each in self._run.replications[::-1] for part in self._replicated(each)]
        return stacked(*found, *_question("Does it hold in another cohort?", explanation), offer)

    def _replicated(self, found: Replication) -> list[Part]:
        scores = replication_files(self._result, found)["predictions.csv"]
        export = partial(exporting.export_table, self, "new-cohort-scores", scores)
        finding, *numbers = map(content_widget, replication_content(self._result, found))
        return [
            finding,
            *notice_labels([notice for notice in found.notices if notice.severity != "info"]),
            *numbers,
            *notice_labels([notice for notice in found.notices if notice.severity == "info"]),
            row(button("Export their scores…", export), None),
        ]


def _question(question: str, explanation: str) -> list[Part]:
    return [label(question, "lead"), label(explanation, "muted")]
