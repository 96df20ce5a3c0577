"""Small parts that several pages use."""

import html
from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from dgapp.core.notice import Notice

Part = QWidget | QLayout | None  # None is a stretch
_NO_FAULTS = ("incomplete", "cancelled", "unknown-sides")
Box = TypeVar("Box", bound=QBoxLayout)


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    """A label that shows the user's text as it is, never as HTML."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


def simulated_badge() -> QLabel:
    return label("◆ Simulated data", "badge", wrap=False)


def drop_hint(text: str) -> QLabel:
    hint = label(text, "drop")
    hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return hint


def button(text: str, action: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: action())
    return widget


def _filled(box: Box, parts: Sequence[Part], grow: Part, margin: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(8)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box


def row(*parts: Part, grow: Part = None, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, grow, margin)


def column(*parts: Part, grow: Part = None, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, grow, margin)


def panel(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def card(*parts: Part) -> QFrame:
    return panel(column(*parts, margin=14), "card")


def scrolling(content: QWidget | None = None) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    if content:
        area.setWidget(content)
    return area


def stacked(*parts: Part) -> QScrollArea:
    """A page that scrolls as a whole."""
    layout = column(*parts, None, margin=10)
    layout.setSpacing(14)
    return scrolling(panel(layout))


def confirm_discard(parent: QWidget, question: str) -> bool:
    buttons = QMessageBox.StandardButton
    choices = buttons.Discard | buttons.Cancel
    question = f"<p>{html.escape(question, quote=False)}</p>"  # or Qt would guess what it is
    return (
        QMessageBox.question(parent, "dgapp", question, choices, buttons.Cancel) == buttons.Discard
    )


def notice_text(notice: Notice) -> str:
    # A zero-width space after each separator lets a long path wrap.
    private = notice.private_text.replace("/", "/\u200b").replace("\\", "\\\u200b")
    return f"{notice.text}\n{private}".strip()


def notice_labels(notices: Sequence[Notice]) -> list[QLabel]:
    """Warnings first."""
    ordered = sorted(notices, key=lambda notice: notice.severity == "info")
    return [label(notice_text(notice), notice.severity) for notice in ordered]


class Later(QWidget):
    """Its content is made when it is first seen, so that a page with many tabs opens quickly."""

    def __init__(self, make: Callable[[], QWidget]) -> None:
        super().__init__()
        self._make = make

    def showEvent(self, event: QShowEvent) -> None:
        if self.layout() is None:
            content = self._make()
            self.setLayout(layout := column(content))
            content.show()
            layout.activate()  # or it would keep its first size until the window is resized


class ProblemBanner(QLabel):
    """Shows a problem where it can be fixed, and takes no room when there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.setProperty("role", "error")
        self.report(None)

    def report(self, notice: Notice | None) -> None:
        self.notice = notice
        self.setText(notice_text(notice) if notice else "")
        self.setVisible(notice is not None)
        asking = notice and (notice.code.startswith("which-") or notice.code in _NO_FAULTS)
        self.setProperty("role", "warning" if asking else "error")
        self.style().polish(self)
