"""What the window remembers between sittings. It holds nothing about participants."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, QStandardPaths

from dgapp.ui.theme import THEMES

MOST_RECENT = 8


def _settings() -> QSettings:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppConfigLocation)
    return QSettings(str(Path(folder, "preferences.ini")), QSettings.Format.IniFormat)


def recall(key: str, default: Any) -> Any:
    """Of the same type as the default."""
    return _settings().value(key, default, type(default))


def remember(key: str, value: object) -> None:
    _settings().setValue(key, value)


def recent_projects() -> list[Path]:
    return [Path(name) for name in recall("recent", [])]


def remember_project(file: Path) -> None:
    files = dict.fromkeys([file, *recent_projects()])
    remember("recent", [str(each) for each in files][:MOST_RECENT])


def theme() -> str:
    name = recall("theme", "")
    return name if name in THEMES else next(iter(THEMES))
