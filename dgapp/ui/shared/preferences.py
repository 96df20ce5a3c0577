"""What the window remembers from one use to the next. It holds nothing about participants."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, QStandardPaths

from dgapp.ui.shared.theme import THEMES

MOST_RECENT = 8


def _settings() -> QSettings:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppConfigLocation)
    return QSettings(str(Path(folder, "preferences.ini")), QSettings.Format.IniFormat)


def data_folder() -> Path:
    """Return dgapp's own folder, which holds the opened examples and the recovery copies."""
    return Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    )


def recall(key: str, default: Any) -> Any:
    """Return a remembered value, with the same type as the default."""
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
