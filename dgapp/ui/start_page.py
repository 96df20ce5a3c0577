"""The first page: two questions to start from, each with its examples."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from dgapp.examples.catalogue import EXAMPLES, Example
from dgapp.ui.widgets import button, card, column, label, panel, row, scrolling, simulated_badge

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
        self.back_button = button("Back to the open study", self.back_requested.emit)
        heading = row(
            label("dgapp", "hero", wrap=False),
            label(promise, "muted", wrap=False),
            None,
            self.back_button,
            button("Open a saved study…", self.open_requested.emit),
        )
        heading.setSpacing(20)
        content = panel(column(heading, grid))
        content.setFixedWidth(1100)
        self.setLayout(column(scrolling(panel(column(None, row(None, content, None), None)))))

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
