"""The first page: two questions to start from, each with its examples."""

import html
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from dgapp.examples.catalogue import EXAMPLES, Example
from dgapp.ui.widgets import button, card, column, label, panel, row, scrolling, simulated_badge

_MOST_RECENT = 4
_QUESTIONS = {
    "dgmm": (
        "Which brain regions link a risk gene to diagnosis?",
        "Bring diagnoses, a genotype such as APOE, and scans, brain measures or proteins. The "
        "method is diagnosis-guided multi-modality regression (DGMM).",
    ),
    "dscca": (
        "Which imaging and protein measures change together with disease?",
        "Bring tables of diagnoses and two kinds of measure, such as MRI and spinal fluid. The "
        "method is discriminative sparse canonical correlation (DSCCA).",
    ),
}


class StartPage(QWidget):
    import_requested = Signal(str)  # the method
    open_requested = Signal()
    project_opened = Signal(object)
    back_requested = Signal()
    example_opened = Signal(object)
    example_saved = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.import_buttons: dict[str, QPushButton] = {}
        self.open_buttons: dict[str, QPushButton] = {}
        self.save_buttons: dict[str, QPushButton] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(20)
        grid.setVerticalSpacing(8)
        for number, method in enumerate(_QUESTIONS):
            examples = [e for e in EXAMPLES if e.canonical == (method == "dscca")]
            parts = (self._question_card(method), label("Or try an example", "muted"))
            for position, part in enumerate((*parts, *map(self._example_card, examples))):
                grid.addWidget(part, position, number)
            grid.setColumnStretch(number, 1)
        promise = "Your data stays on this computer. For research only, not for clinical decisions."
        self.back_button = button("Back to the open project", self.back_requested.emit)
        heading = row(
            label("dgapp", "hero", wrap=False),
            label(promise, "muted", wrap=False),
            None,
            self.back_button,
            button("Open a project…", self.open_requested.emit),
        )
        heading.setSpacing(20)
        self.recent_buttons = [
            button("", partial(self._open_recent, number)) for number in range(_MOST_RECENT)
        ]
        self._files: Sequence[Path] = ()
        self._recent = panel(
            column(label("Recent projects", "muted"), row(*self.recent_buttons, None))
        )
        content = panel(column(heading, grid, self._recent))
        content.setFixedWidth(1100)
        self.setLayout(column(scrolling(panel(column(None, row(None, content, None), None)))))

    def show_recent(self, files: Sequence[Path]) -> None:
        self._files = files
        self._recent.setVisible(bool(files))
        for own, file in zip_longest(self.recent_buttons, files[:_MOST_RECENT]):
            own.setVisible(file is not None)
            if file:
                name = self.fontMetrics().elidedText(file.stem, Qt.TextElideMode.ElideMiddle, 230)
                own.setText(name.replace("&", "&&"))
                own.setToolTip(f"<p>{html.escape(str(file))}</p>")

    def _open_recent(self, number: int) -> None:
        self.project_opened.emit(self._files[number])

    def _question_card(self, method: str) -> QWidget:
        question, explanation = _QUESTIONS[method]
        importer = button("Import my data…", partial(self.import_requested.emit, method), "primary")
        importer.setAccessibleName(f"Import my data: {question}")
        self.import_buttons[method] = importer
        return card(
            label(question, "title"), None, label(explanation, "muted"), row(importer, None)
        )

    def _example_card(self, example: Example) -> QWidget:
        opener = button("Open", partial(self.example_opened.emit, example))
        saver = button("Save as files…", partial(self.example_saved.emit, example))
        opener.setAccessibleName(f"Open {example.title}")
        saver.setAccessibleName(f"Save {example.title} as files")
        saver.setToolTip("Save this example's tables, to see how to lay out your own")
        self.open_buttons[example.key], self.save_buttons[example.key] = opener, saver
        kind = simulated_badge() if example.simulated else label("Real data", "muted", wrap=False)
        return card(
            label(example.title, "heading"),
            label(example.description, "muted"),
            None,
            row(opener, saver, None, kind),
        )
