"""A setting that is either left to dgapp or fixed at a number."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSpinBox, QWidget

from dgapp.ui.widgets import row


class OptionalNumber(QWidget):
    """A number that applies only while its box is ticked."""

    edited = Signal(object)

    def __init__(self, text: str, tip: str, spin: QSpinBox | QDoubleSpinBox) -> None:
        super().__init__()
        self.box, self.spin = QCheckBox(text), spin
        spin.setAccessibleName(text)
        spin.setMinimumWidth(100)
        self.setToolTip(tip)
        self.setLayout(row(self.box, spin, None))
        self.box.clicked.connect(lambda: self.edited.emit(self.value))
        spin.valueChanged.connect(lambda: self.edited.emit(self.value))

    @property
    def value(self) -> float | None:
        return self.spin.value() if self.box.isChecked() else None

    def show_value(self, value: Any) -> None:
        self.box.setChecked(value is not None)
        self.spin.setEnabled(value is not None)
        if value is not None:
            self.suggest(value)

    def suggest(self, value: Any) -> None:
        """Put a number in the box, without counting that as an edit."""
        if value != self.spin.value():
            self.spin.blockSignals(True)
            self.spin.setValue(value)
            self.spin.blockSignals(False)
