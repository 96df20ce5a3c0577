"""A place for a figure, from which it can be copied and saved."""

import re
from contextlib import closing

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from dgapp.crossval.features import Row
from dgapp.figures import themes
from dgapp.figures.export import Make, Printed
from dgapp.figures.figure import Figure
from dgapp.figures.people import PeopleFigure, Person
from dgapp.figures.printing import FORMATS
from dgapp.ui.shared import exporting, feedback
from dgapp.ui.shared.print_dialog import PrintDialog, chosen_printing
from dgapp.ui.shared.study_editor import editor_of
from dgapp.ui.shared.widgets import add_copy_action, button, column, context_action

_CLIPBOARD_DPI = 300


class FigureBox(QWidget):
    """Calls `make` when the figure is first seen, in a new theme, and for each export."""

    picked = Signal(object)
    hovered = Signal(str)

    def __init__(self, make: Make, explanation: str = "") -> None:
        """`explanation` is what a caption adds to the figure's own title."""
        super().__init__()
        self.make, self.explanation, self._stale = make, explanation, True
        self._figure: Figure | None = None
        self._selected: Row | Person | None = None
        self._layout = column()
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        tip = "Copy the figure, to paste into Word or PowerPoint"
        self.copy_button = button("Copy", self.copy, "small", tip, "Copy the figure")
        tip = "Save the figure at a journal's width, as PDF, SVG, PNG or TIFF"
        self.save_button = button("Save…", self.save, "small", tip, "Save the figure")
        add_copy_action(self, "Copy the figure", self.copy)
        context_action(self, "Save the figure…", self.save)

    @property
    def figure(self) -> Figure:
        if self._figure is None or self._stale:
            self._draw()
        assert self._figure
        return self._figure

    def sizeHint(self) -> QSize:
        return QSize(200, 120)

    def redraw(self) -> None:
        self._stale = True
        if self.isVisible():
            self._draw()

    def select(self, chosen: Row | Person | None) -> None:
        self._selected = chosen
        if self._figure and not self._stale:
            self._figure.select(chosen)

    def copy(self) -> None:
        with closing(Printed(self.make, printing := chosen_printing())) as printed:
            QApplication.clipboard().setImage(printed.image(_CLIPBOARD_DPI))
        feedback.announce(
            self, f"Copied the figure, {printing}. Save has its caption, and other sizes."
        )

    def save(self) -> None:
        PrintDialog(self.window(), self._save, self.make, self.explanation).open()

    def _save(self, dialog: PrintDialog) -> None:
        kind, printing = dialog.kind.value, dialog.printing
        name = re.sub(r"[\W_]+", "-", self.figure.title.text).strip("-")[:80] or "figure"
        with closing(Printed(self.make, printing)) as printed:
            exporting.export(
                self,
                "the figure",
                name,
                {FORMATS[kind]: f".{kind}"},
                lambda _: printed.content(kind),
                remark=f"It is {printing}, and its caption is beside it.",
                caption=dialog.caption.text(),
            )

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if self._figure and self._figure.theme is not themes.current:
            self.redraw()

    def _hint(self, person: Person) -> str:
        return editor.hint(person) if (editor := editor_of(self)) else ""

    def _leave_out(self, person: Person) -> None:
        if editor := editor_of(self):
            editor.leave_out(person)

    def _draw(self) -> None:
        old, self._figure, self._stale = self._figure, self.make(), False
        self._figure.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._figure.picked.connect(self.picked)
        self._figure.hovered.connect(self.hovered)
        self._figure.select(self._selected)
        if isinstance(self._figure, PeopleFigure):
            self._figure.hint = self._hint
            # It is queued because leaving someone out may replace the figure that was clicked.
            self._figure.person_clicked.connect(self._leave_out, Qt.ConnectionType.QueuedConnection)
        self._layout.addWidget(self._figure)
        if old:
            if old.hasFocus():
                self._figure.setFocus()
            old.hide()
            old.deleteLater()
        self._figure.show()


class ScrollingFigureBox(FigureBox):
    """Goes in an area that scrolls, since it is never too low for its figure to be read."""

    fitted = Signal()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _draw(self) -> None:
        super()._draw()
        self._fit()

    def _fit(self) -> None:
        if figure := self._figure:
            frame = 2 * figure.frameWidth()
            self.setMinimumHeight(figure.least_height(self.width() - frame) + frame)
            self.fitted.emit()
