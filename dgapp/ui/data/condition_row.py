"""One condition on who is analysed: a column, a test and its values."""

import math
from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QWidget

from dgapp.readers.joining.restrictions import RestrictingColumn
from dgapp.readers.spelling import fold, fold_label
from dgapp.readers.study_files import Condition
from dgapp.ui.shared.controls import Choice, line_edit
from dgapp.ui.shared.widgets import button, column, label, panel, row

_ON_LABELS = {"is": "is_", "is not": "is_not"}
_ON_NUMBERS = {"is at least": "at_least", "is at most": "at_most"}
_BOXES_IN_A_LINE, _LONGEST_IN_A_LINE = 4, 18


def single_tests(conditions: Sequence[Condition]) -> list[Condition]:
    """Return the same conditions with one test in each, as a row shows them."""
    return [
        Condition.model_validate({"column": each.column, key: getattr(each, key)})
        for each in conditions
        for key in (_ON_LABELS | _ON_NUMBERS).values()
        if getattr(each, key) is not None
    ]


class ConditionRow(QFrame):
    changed = Signal()

    def __init__(self, columns: Sequence[RestrictingColumn], stated: Condition | None) -> None:
        super().__init__()
        self._columns, self._stated = {each.name: each for each in columns}, stated
        self.column = Choice("Column", lambda _: self._show_column(), 22)
        self.test = Choice("Test", lambda _: self._show_test(), 9)
        self.number, self._range = line_edit("Number", placeholder="Number"), label(role="muted")
        self.boxes: dict[str, QCheckBox] = {}
        self._ticks = QWidget()
        self.remove_button = button("Remove", role="small", name="Remove this condition")
        self.number.setFixedWidth(110)
        self._range.setWordWrap(False)
        self.setProperty("role", "card")
        first = row(self.column, self.test, self.number, self._range, None, self.remove_button)
        self._layout = column(first, self._ticks, margin=8)
        self.setLayout(self._layout)
        if stated:  # it is shown as it is stated, even if no table has its column any more
            same = (each for each in columns if fold(each.name) == fold(stated.column))
            self._columns[stated.column] = next(same, RestrictingColumn(stated.column, (), None))
        self.column.allow_typing()
        self.column.offer(self._columns.keys(), stated and stated.column)
        self._show_column()
        self.number.textEdited.connect(self.changed)

    def condition(self) -> Condition | None:
        """Return the condition, or None while it is incomplete."""
        value: object = [name for name, box in self.boxes.items() if box.isChecked()] or None
        if self.test.value in _ON_NUMBERS.values():
            value = None
            with suppress(ValueError):
                value = number if math.isfinite(number := float(self.number.text())) else None
        if value is None:
            return None
        return Condition.model_validate({"column": self.column.value, self.test.value: value})

    @property
    def still_needed(self) -> str:
        if self.column.value is None:
            return "Choose a column."
        if self.test.value in _ON_NUMBERS.values():
            return f"Type a number for {self.column.value}, with a point for any decimals."
        return f"Tick at least one value of {self.column.value}."

    def _show_column(self) -> None:
        found = self._columns.get(self.column.value, RestrictingColumn("", (), None))
        stated = self._stated if self._stated and self._stated.column == self.column.value else None
        given = stated.model_dump(exclude={"column"}, exclude_none=True) if stated else {}
        ticked = given.get("is_") or given.get("is_not") or ()
        limit = given.get("at_least", given.get("at_most"))
        tests = _ON_LABELS if found.labels or ticked else {}
        tests = tests | _ON_NUMBERS if found.range or limit is not None else tests
        self.test.offer(tests, *given, *tests.values())
        self.test.setEnabled(bool(tests))
        self.number.setText("" if limit is None else repr(limit).removesuffix(".0"))
        self._range.setText(
            "Values run from {:g} to {:g}".format(*found.range) if found.range else ""
        )
        names = {fold_label(name): name for name in (*found.labels, *ticked)}
        self._show_boxes(list(names.values()), ticked)
        self._show_test()

    def _show_boxes(self, names: Sequence[str], ticked: Sequence[str]) -> None:
        grid, self.boxes = QGridLayout(), {}
        grid.setContentsMargins(4, 0, 0, 0)
        grid.setHorizontalSpacing(24)
        across = _BOXES_IN_A_LINE if all(len(name) <= _LONGEST_IN_A_LINE for name in names) else 1
        for number, name in enumerate(names):
            box = self.boxes[name] = QCheckBox(name.replace("&", "&&"))
            box.setChecked(name in ticked)
            box.clicked.connect(self.changed)
            grid.addWidget(box, *divmod(number, across))
        grid.setColumnStretch(across, 1)
        self._ticks.hide()
        self._ticks.deleteLater()
        self._ticks = panel(grid)
        self._layout.addWidget(self._ticks)

    def _show_test(self) -> None:
        numeric = self.test.value in _ON_NUMBERS.values()
        self.number.setVisible(numeric)
        self._range.setVisible(numeric)
        self._ticks.setVisible(self.test.value in _ON_LABELS.values())
        self.changed.emit()
