"""One region's or measure's own figure."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from dgapp.figures import distribution
from dgapp.figures.distribution import target_groups
from dgapp.figures.drawing import figure_of
from dgapp.findings.measures import Place
from dgapp.findings.result import Result
from dgapp.findings.values import distribution_chart
from dgapp.parts.charts import Chart, FitChart, IncidenceChart, TrajectoryChart, UnitChart
from dgapp.ui.shared.controls import Choice
from dgapp.ui.shared.figure_box import ScrollingFigureBox
from dgapp.ui.shared.widgets import as_html, column, row, scrolling

_FIT_HEIGHTS = 230, 340  # the least, which leaves the list some rows, and the most
_NARROW = 70  # letters
_ACROSS, _DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom


class ValuesPanel(QWidget):
    block_chosen = Signal(object)  # the place whose values the user asked for

    def __init__(self, result: Result, chart: Callable[[Place], Chart] | None = None) -> None:
        """By default the `chart` has the values by genotype and by diagnosis."""
        super().__init__()
        self._result, self._make = result, chart or partial(distribution_chart, result)
        self.block = Choice("Block whose values to show", self._choose, 6)
        self.box = ScrollingFigureBox(lambda: figure_of(self._chart))
        self.block.setToolTip("The block whose values are shown")
        self.box.setMinimumWidth(260)
        buttons = self.box.copy_button, self.box.save_button
        self._controls = column(self.block, *buttons, None, spacing=4)
        area = scrolling(self.box)  # for when there are many groups
        self._layout = row(area, self._controls, grow=area, spacing=5)
        self.setLayout(self._layout)
        self.box.fitted.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        """Ask for the height of the whole figure, unless it has to scroll in any case."""
        needed = self.box.minimumHeight()
        if self._layout.direction() is _DOWN:
            needed += self._layout.spacing() + self._controls.sizeHint().height()
        return QSize(super().sizeHint().width(), needed if needed <= self.maximumHeight() else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The controls go beneath a figure that cannot spare their width."""
        narrow = self.width() < _NARROW * self.fontMetrics().averageCharWidth()
        self._layout.setDirection(_DOWN if narrow else _ACROSS)
        self._controls.setDirection(_ACROSS if narrow else _DOWN)

    def show_places(self, places: Sequence[Place]) -> None:
        """Offer these columns, and show the first."""
        blocks = self._result.cohort.blocks
        self.block.offer({blocks[b].name: (b, j) for b, j in sorted(places)}, places[0])
        self.block.setVisible(len(places) > 1)
        self.redraw()

    def redraw(self) -> None:
        self._chart = chart = self._make(self.block.value)
        if isinstance(chart, FitChart | TrajectoryChart | IncidenceChart | UnitChart):
            self.box.setToolTip(as_html(chart.note))
            more = 10 * len(chart.fits) if isinstance(chart, FitChart) else 30
            least, most = (height + more for height in _FIT_HEIGHTS)
        else:
            cohort = self._result.cohort.everyone
            lines = len(cohort.groups) + len(list(target_groups(cohort)))
            self.box.setToolTip(f"As imported, before any adjustment. {distribution.LEGEND}")
            least = min(90 + 25 * lines, _FIT_HEIGHTS[0])
            most = min(150 + 25 * lines, _FIT_HEIGHTS[1])
        self.setMinimumHeight(least)
        self.setMaximumHeight(most)
        self.box.redraw()

    def _choose(self, place: Place) -> None:
        self.redraw()
        self.block_chosen.emit(place)
