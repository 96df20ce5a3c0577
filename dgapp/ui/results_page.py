"""The Results step: the solver at work, and then what it found."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from dgapp.core.monitor import Progress
from dgapp.core.result import Result
from dgapp.figures.convergence import ConvergenceFigure
from dgapp.ui.result_view import ResultView, convergence_help
from dgapp.ui.widgets import button, card, column, label, panel, row


class ResultsPage(QWidget):
    save_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.view: ResultView | None = None
        self.live = ConvergenceFigure()
        self.save_button = button("Save results…", self.save_requested.emit)
        self.outdated = label(
            "The data or settings have changed since this result. Run again to update it.",
            "warning",
        )
        self._about, self._help = label(role="muted"), label(role="muted")
        self._running = card(
            label("Fitting and testing the models…", "lead"),
            self.live,
            self._help,
        )
        self._empty = panel(
            column(label("There is no result yet. Go to Model and run the analysis.", "lead"), None)
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty)
        self._stack.addWidget(self._running)
        self._about.setIndent(8)
        title = label("Results", "title", wrap=False)
        header = row(title, self._about, self.save_button, grow=self._about)
        self.setLayout(column(header, self.outdated, self._stack, grow=self._stack))
        self.set_state(running=False, outdated=False)

    def show_result(self, result: Result | None) -> None:
        if self.view:
            self._stack.removeWidget(self.view)
            self.view.deleteLater()
        self.view = None
        if result is None:
            return
        self.view = ResultView(result)
        self._stack.addWidget(self.view)
        parts = (result.chosen.method.label, f"{len(result.cohort):,} people", result.title)
        self._about.setText(" · ".join(filter(None, parts)))

    def begin_run(self, canonical: bool) -> None:
        self._help.setText(f"Each curve is one run of the solver. {convergence_help(canonical)}")
        self.show_progress(Progress())

    def show_progress(self, progress: Progress) -> None:
        self.live.show_curves(progress.curves, progress.curves[-1].label if progress.curves else "")

    def set_state(self, running: bool, outdated: bool) -> None:
        shown = self.view is not None and not running
        self._stack.setCurrentWidget(self._running if running else self.view or self._empty)
        self.save_button.setVisible(shown)
        self._about.setHidden(not shown)
        self.outdated.setVisible(shown and outdated)
