"""The first page: a question to start from, and the examples."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from dgapp.examples.catalogue import EXAMPLES, Example
from dgapp.ui.widgets import button, card, column, label, panel, row, scrolling, simulated_badge


class StartPage(QWidget):
    import_requested = Signal()
    open_requested = Signal()
    example_opened = Signal(object)
    example_saved = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.import_button = button("Import my data…", self.import_requested.emit, "primary")
        self.open_buttons: dict[str, QPushButton] = {}
        self.save_buttons: dict[str, QPushButton] = {}
        question = card(
            label("Which brain regions link a risk gene to diagnosis?", "title"),
            label(
                "Bring tables (CSV or TSV) with a row for each person: their diagnosis, a genotype "
                "such as APOE, and regional brain measures or proteins. The method is "
                "diagnosis-guided multi-modality regression (DGMM).",
                "muted",
            ),
            row(self.import_button, button("Open a saved study…", self.open_requested.emit), None),
        )
        examples = row()
        for example in EXAMPLES:
            examples.addWidget(self._example_card(example), 1)
        layout = column(
            label("dgapp", "hero"),
            label(
                "Imaging genetics for dementia research. Your data stays on this computer.", "lead"
            ),
            question,
            label("Or try an example", "heading"),
            examples,
            label("For research only, not for clinical decisions.", "muted"),
        )
        layout.setSpacing(16)
        content = panel(layout)
        content.setFixedWidth(860)
        self.setLayout(column(scrolling(panel(column(None, row(None, content, None), None)))))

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
