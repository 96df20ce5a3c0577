"""The brain slices, with a list of the regions that they show."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QComboBox, QWidget

from dgapp.core.ranking import weight_text
from dgapp.figures.brain import BrainFigure
from dgapp.figures.weight_maps import WeightMap
from dgapp.reports.text_table import TextTable
from dgapp.ui.table_view import TableView
from dgapp.ui.widgets import column, label, panel, row

_COUNTS = {"Top 10 regions": 10, "Top 20 regions": 20, "All selected regions": None}
_COMMON = "Common to all folds"


class BrainTab(QWidget):
    def __init__(self, maps: Sequence[WeightMap], caution: str, effect: str) -> None:
        """`caution` goes in the figure's title, so that a picture of it carries the words too."""
        super().__init__()
        self._maps, self._caution, self._effect = maps, caution, effect
        self._shown = maps[0]
        self.block, self.count = QComboBox(), QComboBox()
        self.block.addItems([weights.title for weights in maps])
        self.block.setAccessibleName("Block to show")
        self.count.addItems([*_COUNTS, _COMMON])
        self.count.setAccessibleName("Regions to show")
        self.figure, self.regions = BrainFigure(), TableView()
        self.readout, self._legend = label(), label(role="muted")

        slices = column(self.figure, self.readout, grow=self.figure)
        side = panel(column(row(self.block, self.count), self.regions, self._legend))
        side.setFixedWidth(340)
        self.setLayout(row(slices, side, grow=slices, margin=10))
        self.block.currentIndexChanged.connect(self._draw)
        self.count.currentIndexChanged.connect(self._draw)
        self.figure.moved.connect(self._describe_position)
        self.regions.selectionModel().currentRowChanged.connect(self._go_to)
        self.regions.clicked.connect(self._go_to)
        self._draw()

    def _draw(self) -> None:
        whole = self._maps[self.block.currentIndex()]
        choice = self.count.currentText()
        shown = whole.common_to_all_folds() if choice == _COMMON else whole.top(_COUNTS[choice])
        self._shown = shown
        title = f"{shown.title}: {len(shown.values)} of {len(whole.values)} selected regions"
        title += " are common to all folds" * (choice == _COMMON)
        if not whole.values:
            title = f"{shown.title}: no region was selected"
        self.figure.show_weights(shown, f"{self._caution}{title}")
        rows = [
            (region.label, weight_text(value, shown.largest))
            for region, value in shown.values.items()
        ]
        self.regions.show_table(TextTable("Regions shown", ("Region", "Weight"), rows))
        meaning = (
            f"Red raises {self._effect} as the measure rises, and blue lowers it."
            if shown.signed
            else "Brighter regions weigh more. Choose one block to see directions."
        )
        self._legend.setText(
            f"{meaning} Click a region or a slice to move there. {shown.atlas.title} atlas on "
            f"{shown.atlas.template_title}, with the person's left (L) on the left."
        )
        self.regions.selectRow(0)

    def _go_to(self, index: QModelIndex) -> None:
        if index.isValid():
            self.figure.move_to(self._shown.atlas.centre(list(self._shown.values)[index.row()]))

    def _describe_position(self) -> None:
        whole = self._maps[self.block.currentIndex()]
        region = whole.atlas.region_at(self.figure.position)
        if region is None:
            self.readout.setText("At the crosshair: no atlas region")
        else:
            weight = whole.values.get(region)
            value = "not selected"
            if weight:
                value = f"{whole.quantity.lower()} {weight_text(weight, whole.largest)}"
            self.readout.setText(f"At the crosshair: {region.label} ({region.name}), {value}")
