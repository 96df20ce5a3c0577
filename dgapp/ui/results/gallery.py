"""A tab with several views, of which one shows at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QPushButton, QSizePolicy, QStackedWidget, QWidget

from dgapp.figures.export import Make
from dgapp.ui.results.figure_box import FigureBox
from dgapp.ui.results.focus import Focus
from dgapp.ui.widgets import button, column, label, panel, row


@dataclass
class Plate:
    name: str
    content: Make | QWidget  # a figure, or anything else
    help: str = ""
    controls: Sequence[QWidget] = field(default_factory=tuple)
    linked: bool = False  # it follows the feature table's choices


class Gallery(QWidget):
    def __init__(self, focus: Focus, plates: Sequence[Plate], under: QWidget | None = None) -> None:
        """`under` is a second row of controls, for every view."""
        super().__init__()
        self.plates, self._focus = plates, focus
        self.buttons: dict[str, QPushButton] = {}
        self._stack, group = QStackedWidget(), QButtonGroup(self)
        self.readout = label(role="muted")
        self.readout.setFixedHeight(2 * self.fontMetrics().height() + 4)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._exports: list[QWidget] = []
        for number, plate in enumerate(plates):
            own = self.buttons[plate.name] = button(
                plate.name, partial(self.turn_to, number), "small"
            )
            own.setCheckable(True)
            group.addButton(own)
            page = plate.content if isinstance(plate.content, QWidget) else self._box(plate.content)
            self._exports.append(
                panel(
                    row(page.copy_button, page.save_button)
                    if isinstance(page, FigureBox)
                    else row()
                )
            )
            self._stack.addWidget(page)
            if isinstance(page, FigureBox) and plate.linked:
                focus.shown_changed.connect(page.redraw)
        self._controls = list(dict.fromkeys(each for plate in plates for each in plate.controls))
        switches = row(*self.buttons.values() if len(plates) > 1 else ())
        switches.setSpacing(3)
        toolbar = row(switches, *self._controls, None, *self._exports)
        parts = (toolbar, *[under] * bool(under), self._stack, self.readout)
        layout = column(*parts, grow=self._stack, margin=8)
        layout.setSpacing(6)
        self.setLayout(layout)
        self.turn_to(0)

    @property
    def page(self) -> QWidget:
        return self._stack.currentWidget()

    @property
    def box(self) -> FigureBox:
        assert isinstance(self.page, FigureBox)
        return self.page

    def turn_to(self, number: int) -> None:
        plate = self.plates[number]
        self.buttons[plate.name].setChecked(True)
        self._stack.setCurrentIndex(number)
        for control in self._controls:
            control.setVisible(control in plate.controls)
        for other, exports in enumerate(self._exports):
            exports.setVisible(other == number)
        self.readout.setVisible(isinstance(self.page, FigureBox))
        self.show_readout("")

    def redraw(self) -> None:
        for box in self._stack.findChildren(FigureBox):
            box.redraw()

    def show_readout(self, under_pointer: str) -> None:
        self.readout.setText(under_pointer or self.plates[self._stack.currentIndex()].help)

    def _box(self, make: Make) -> FigureBox:
        box, focus = FigureBox(make), self._focus
        box.hovered.connect(self.show_readout)
        box.picked.connect(focus.select)
        box.select(focus.selected)
        focus.selection_changed.connect(lambda: box.select(focus.selected))
        return box
