"""How any widget tells the user that something was done, or could not be."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QObject, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from dgapp.core.monitor import Cancelled
from dgapp.core.notice import InputError, Notice, listing
from dgapp.ui import preferences


@runtime_checkable
class Window(Protocol):
    def report(self, notice: Notice | None) -> None: ...

    def announce(self, text: str) -> None: ...

    def input_files(self) -> set[Path]: ...


def _window(widget: QObject) -> Window:
    return widget if isinstance(widget, Window) else _window(widget.parent())


def announce(widget: QWidget, text: str) -> None:
    _window(widget).announce(text)


def input_files(widget: QWidget) -> set[Path]:
    return _window(widget).input_files()


def report(widget: QWidget, notice: Notice) -> None:
    _window(widget).report(notice)


@contextmanager
def reporting(widget: QWidget) -> Iterator[None]:
    window = _window(widget)
    window.report(None)
    try:
        yield
    except InputError as error:
        window.announce("")
        window.report(error.notice)
    except Cancelled:
        window.announce("Cancelled.")


def last_folder() -> str:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return preferences.recall("folder", documents)


def remember_folder(file: Path) -> None:
    preferences.remember("folder", str(file.parent))


def may_replace(parent: QWidget, files: list[Path]) -> bool:
    existing = [file.name for file in files if file.exists()]
    question = f"This folder already has {listing(existing)}. Replace?"
    yes = QMessageBox.StandardButton.Yes
    return not existing or QMessageBox.question(parent, "dgapp", question) == yes


def ask_where_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` has an ending for each line of the dialog. The path has one of them."""
    lines = {f"{words} (*{ending})": ending for words, ending in kinds.items()}
    start = str(Path(last_folder(), name))
    typed, line = QFileDialog.getSaveFileName(parent, title, start, ";;".join(lines))
    if not typed:
        return None
    file = Path(typed)
    if not typed.lower().endswith(tuple(kinds.values())):
        file = Path(typed + lines.get(line, next(iter(kinds.values()))))
        if not may_replace(parent, [file]):  # the dialog asked only about the name as typed
            return None
    remember_folder(file)
    return file
