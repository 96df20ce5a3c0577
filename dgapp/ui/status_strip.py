"""The stage of the running job, its progress, the time left and Cancel."""

import math
from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from dgapp.core.monitor import Progress
from dgapp.ui.widgets import button, label, panel, row


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, math.ceil(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def time_left(seconds: float | None) -> str:
    return "" if seconds is None else f"About {duration(seconds)} left"


class StatusStrip(QStatusBar):
    def __init__(self, cancel: Callable[[], None]) -> None:
        super().__init__()
        self.stage, self.time = label(wrap=False), label(role="muted", wrap=False)
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setFixedSize(260, 12)
        self.bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", cancel)
        self._running = panel(row(self.time, self.bar, self.cancel))
        self.stage.setIndent(10)
        self.stage.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(self.stage, 1)
        self.addPermanentWidget(self._running)
        self.setFixedHeight(self.cancel.sizeHint().height() + 14)
        self.set_busy(False)

    def set_busy(self, busy: bool) -> None:
        self._running.setVisible(busy)
        self.show_progress(Progress())

    def show_progress(self, progress: Progress) -> None:
        self.stage.setText(progress.stage)
        self.time.setText(time_left(progress.seconds_left))
        self.bar.setValue(round(1000 * progress.fraction))
