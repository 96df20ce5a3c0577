"""The window's look. Widgets choose among these styles with the property `role`."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from dgapp.core.resources import RESOURCES
from dgapp.figures.style import ACCENT, INK, MUTED, PAPER

WINDOW = "#f4f6f9"
LINE = "#d5dce4"
TINT = "#e3eefa"

_SHEET = f"""
QLabel[role="hero"] {{ font-size: 26pt; font-weight: 600; }}
QLabel[role="title"] {{ font-size: 15pt; font-weight: 600; }}
QLabel[role="lead"] {{ font-size: 11.5pt; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="muted"] {{ color: {MUTED}; }}
QLabel[role="drop"] {{ color: {MUTED}; border: 2px dashed #aab6c3; border-radius: 8px; }}
QLabel[role="badge"] {{ color: #6a2fb5; font-weight: 600; }}
QLabel[role="info"], QLabel[role="warning"], QLabel[role="error"] {{
    border-radius: 4px; padding: 7px 8px;
}}
QLabel[role="info"] {{ background: {TINT}; }}
QLabel[role="warning"] {{ background: #fff3d1; border: 1px solid #e0b53e; }}
QLabel[role="error"] {{ background: #fde7e5; border: 1px solid #d0564b; }}
QFrame[role="card"] {{ background: {PAPER}; border: 1px solid {LINE}; border-radius: 8px; }}
QPushButton {{
    background: {PAPER}; border: 1px solid #aab6c3; border-radius: 5px; padding: 6px 14px;
}}
QPushButton:hover, QPushButton:checked {{ background: {TINT}; }}
QPushButton:focus {{ border-color: {INK}; }}
QPushButton[role="primary"] {{ background: {ACCENT}; color: white; font-weight: 600; }}
QPushButton[role="primary"]:hover {{ background: #11508e; }}
QPushButton:disabled {{ background: #e6eaef; color: #7d8895; border-color: {LINE}; }}
QListWidget[role="rail"] {{
    background: {PAPER}; border: none; border-right: 1px solid {LINE}; outline: none;
}}
QListWidget[role="rail"]::item {{ padding: 12px; border-left: 4px solid transparent; }}
QListWidget[role="rail"]::item:selected {{
    background: {TINT}; color: {INK}; border-left-color: {ACCENT};
}}
QStatusBar {{ border-top: 1px solid {LINE}; }}
QStatusBar::item {{ border: none; }}
QTableView {{ border: 1px solid {LINE}; }}
QHeaderView {{ background: {WINDOW}; }}
QHeaderView::section {{
    background: {WINDOW}; color: {MUTED}; border: none; border-bottom: 1px solid {LINE};
    padding: 4px 6px;
}}
"""


def apply_theme(app: QApplication) -> None:
    app.styleHints().setColorScheme(Qt.ColorScheme.Light)
    app.setStyle("Fusion")
    palette = QPalette(QColor(WINDOW), QColor(WINDOW))
    role = QPalette.ColorRole
    for name, colour in {
        role.WindowText: INK,
        role.Text: INK,
        role.ButtonText: INK,
        role.Base: PAPER,
        role.AlternateBase: "#f8fafc",
        role.Highlight: ACCENT,
        role.HighlightedText: PAPER,
        role.PlaceholderText: "#6f7b89",
    }.items():
        palette.setColor(name, QColor(colour))
    for name in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, name, QColor("#8994a0"))
    app.setPalette(palette)
    app.setStyleSheet(_SHEET)
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "dgapp.svg")))
