"""Which regions the brain shows, and how."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from dgapp.figures.figure import Scale
from dgapp.figures.weight_maps import Look
from dgapp.ui import preferences
from dgapp.ui.controls import Choice
from dgapp.ui.widgets import label, row

_TOPS = {**{f"Top {k}": k for k in (1, 3, 5, 10, 20, 50)}, "All": None}
_CONVENTIONS = {"Left on the left": False, "Left on the right": True}


def _slider(name: str, lowest: int, value: int) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setRange(lowest, 100)
    slider.setValue(value)
    slider.setAccessibleName(name)
    slider.setMinimumWidth(50)
    return slider


class BrainControls(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.look = Look(radiological=preferences.recall("radiological", False))
        self._scale: Scale | None = None
        self.top = Choice("How many regions", lambda top: self._change(top=top), 4)
        self.top.offer(_TOPS, self.look.top)
        self.common = QCheckBox("In all folds")
        self.common.setToolTip("Only the regions that every fold's model selected")
        self.threshold, self.opacity = _slider("Threshold", 0, 0), _slider("Opacity", 10, 100)
        self._threshold = label(wrap=False)
        self._threshold.setMinimumWidth(self.fontMetrics().horizontalAdvance("Threshold 0.0000"))
        self.convention = Choice("Left and right", self._choose_convention, 12)
        self.convention.offer(_CONVENTIONS, self.look.radiological)
        sliders = self._threshold, self.threshold, label("Opacity", wrap=False), self.opacity
        self.setLayout(row(self.top, self.common, *sliders, self.convention))
        self.common.clicked.connect(lambda ticked: self._change(in_all_folds=ticked))
        self.threshold.valueChanged.connect(lambda value: self._change(threshold=value / 100))
        self.opacity.valueChanged.connect(lambda value: self._change(opacity=value / 100))

    def show_scale(self, scale: Scale | None) -> None:
        """The threshold is a share of the scale, and is shown in its units."""
        self._scale = scale
        value = scale.text(self.look.threshold * scale.high) if scale else ""
        self._threshold.setText(f"Threshold {value}")

    def _choose_convention(self, radiological: bool) -> None:
        preferences.remember("radiological", radiological)
        self._change(radiological=radiological)

    def _change(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self.show_scale(self._scale)
        self.changed.emit()
