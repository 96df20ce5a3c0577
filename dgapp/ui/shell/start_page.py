"""The first page: two questions to start from, each with its examples."""

from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from dgapp.examples.catalogue import EXAMPLES, Example
from dgapp.ui.shared import preferences
from dgapp.ui.shared.feedback import simulated_badge
from dgapp.ui.shared.widgets import as_html, button, card, column, label, panel, row, scrolling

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
    project_opened = Signal(object)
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
            examples = [e for e in EXAMPLES if e.method == method]
            parts = (self._question_card(method), label("Or try an example", "muted"))
            for position, part in enumerate((*parts, *map(self._example_card, examples))):
                grid.addWidget(part, position, number)
            grid.setColumnStretch(number, 1)
        promise = "Your data stays on this computer. For research only, not for clinical decisions."
        self.back_button = button("Back to the open project")
        self.open_button = button("Open a project…")
        heading = row(
            label("dgapp", "hero", wrap=False),
            label(promise, "muted", wrap=False),
            None,
            self.back_button,
            self.open_button,
            spacing=20,
        )
        self.recent_buttons = [
            button("", partial(self._open_recent, number)) for number in range(_MOST_RECENT)
        ]
        recent = row(*self.recent_buttons, None)
        self._recent = panel(column(label("Recent projects", "muted"), recent))
        content = panel(column(heading, grid, self._recent))
        content.setFixedWidth(1100)
        self.setLayout(column(scrolling(panel(column(None, row(None, content, None), None)))))
        self.back_button.hide()
        self.show_recent()

    def show_recent(self) -> None:
        self._files = files = preferences.recent_projects()
        self._recent.setVisible(bool(files))
        for own, file in zip_longest(self.recent_buttons, files[:_MOST_RECENT]):
            own.setVisible(file is not None)
            if file:
                name = self.fontMetrics().elidedText(file.stem, Qt.TextElideMode.ElideMiddle, 230)
                own.setText(name.replace("&", "&&"))
                own.setToolTip(as_html(file))

    def _open_recent(self, number: int) -> None:
        self.project_opened.emit(self._files[number])

    def _question_card(self, method: str) -> QWidget:
        question, explanation = _QUESTIONS[method]
        start, name = partial(self.import_requested.emit, method), f"Import my data: {question}"
        importer = button("Import my data…", start, "primary", name=name)
        self.import_buttons[method] = importer
        return card(
            label(question, "title"), None, label(explanation, "muted"), row(importer, None)
        )

    def _example_card(self, example: Example) -> QWidget:
        tip = "Save this example's tables, to see how to lay out your own"
        opener = button(
            "Open", partial(self.example_opened.emit, example), name=f"Open {example.title}"
        )
        save, name = partial(self.example_saved.emit, example), f"Save {example.title} as files"
        saver = button("Save as files…", save, tip=tip, name=name)
        self.open_buttons[example.key], self.save_buttons[example.key] = opener, saver
        kind = simulated_badge() if example.simulated else label("Real data", "muted", wrap=False)
        return card(
            label(example.title, "heading"),
            label(example.description, "muted"),
            None,
            row(opener, saver, None, kind),
        )
