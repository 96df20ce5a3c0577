"""The runs of this sitting, and the list of them in the side rail."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from dgapp.core.network import Network
from dgapp.core.notice import InputError
from dgapp.core.result import Result
from dgapp.core.study import Study
from dgapp.readers.files import stamp
from dgapp.ui.widgets import confirm_discard


def file_stamps(study: Study) -> set[Hashable]:
    """They differ once a file has been saved again, moved or removed."""
    sources = filter(None, (study.participants, study.target, *study.blocks))
    paths = {path for each in sources for file in each.files for path in (file.path, file.samples)}
    stamps = set()
    for path in filter(None, paths):
        with suppress(InputError):
            stamps.add(stamp(path))
    return stamps


@dataclass(eq=False)
class Run:
    name: str
    study: Study
    result: Result
    stamps: set[Hashable]  # of its files, when it began
    network: Network | None = None
    saved: bool = False


class RunList(QListWidget):
    """The newest is first."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[Run] = []
        self.setProperty("role", "runs")
        self.setAccessibleName("Runs")
        self.setToolTip("Double-click a run to rename it")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrap(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.rename_action, self.remove_action = (
            QAction("Re&name the run", self),
            QAction("Re&move the run", self),
        )
        self.rename_action.setShortcut(QKeySequence("F2"))
        self.rename_action.triggered.connect(lambda: self.editItem(self.currentItem()))
        self.remove_action.triggered.connect(self._remove)
        self.addActions([self.rename_action, self.remove_action])
        self.itemChanged.connect(self._renamed)
        self.currentRowChanged.connect(self.changed)

    @property
    def current(self) -> Run | None:
        return self.runs[self.currentRow()] if 0 <= self.currentRow() < len(self.runs) else None

    def add(self, run: Run) -> None:
        item = QListWidgetItem(run.name)
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        with QSignalBlocker(self):
            self.runs.insert(0, run)
            self.insertItem(0, item)
            self.setCurrentRow(0)
        self.changed.emit()

    def remove_all(self) -> None:
        self.runs = []
        self.clear()
        self.changed.emit()

    def _remove(self) -> None:
        run, number = self.current, self.currentRow()
        if run and (run.saved or confirm_discard(self, "This run is not saved. Remove it?")):
            with QSignalBlocker(self):
                del self.runs[number]
                self.takeItem(number)
            self.changed.emit()

    def _renamed(self, item: QListWidgetItem) -> None:
        run, name = self.runs[self.row(item)], " ".join(item.text().split())
        if name and all(name != other.name for other in self.runs):
            run.name = name
        with QSignalBlocker(self):
            item.setText(run.name)
        self.changed.emit()
