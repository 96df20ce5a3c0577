"""A copy of unsaved work, from which it can be recovered after a crash."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer, Signal

from dgapp.core.monitor import Monitor
from dgapp.core.project import Project
from dgapp.project.project_file import SUFFIX, write_project
from dgapp.project.saving import write_file
from dgapp.ui.job import JobRunner

DELAY_MS = 1500


def _root() -> Path:
    location = QStandardPaths.StandardLocation.AppLocalDataLocation
    return Path(QStandardPaths.writableLocation(location), "recovery")


class Copy:
    """A folder, which is locked for as long as the window that owns it lives."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / f"unsaved{SUFFIX}"
        self._origin = folder / "origin"
        self.lock = QLockFile(str(folder / "lock"))
        self.lock.setStaleLockTime(0)  # age alone never makes it stale

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.file.stat().st_mtime)

    @property
    def origin(self) -> Path | None:
        """The project's own file, if it had been saved."""
        name = self._origin.read_text(encoding="utf-8") if self._origin.exists() else ""
        return Path(name) if name else None

    def write(self, project: Project, origin: Path | None, monitor: Monitor) -> None:
        write_file(self._origin, str(origin or ""))
        write_project(project, self.file, monitor)

    def delete(self) -> None:
        self.lock.unlock()
        shutil.rmtree(self.file.parent, ignore_errors=True)


def abandoned() -> Iterator[Copy]:
    """The copies of windows that crashed. Each comes locked, so that only one window offers it."""
    for copy in map(Copy, _root().glob("*/")):
        if copy.lock.tryLock(0):
            if copy.file.exists():
                yield copy
            else:
                copy.delete()


class Recovery(QObject):
    failed = Signal()

    def __init__(self, parent: QObject, unsaved: Callable[[], Project | None]) -> None:
        super().__init__(parent)
        self._unsaved = unsaved
        self._copy: Copy | None = None
        self.kept: Project | None = None
        self.origin: Path | None = None
        self._jobs = JobRunner(self)
        self._jobs.failed.connect(self.failed)
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._keep)

    def follow(self) -> None:
        """Call it whenever the work may have changed."""
        project = self._unsaved()
        if project is None:
            self.clear()
        elif project != self.kept and not self._timer.isActive():
            self._timer.start()

    def adopt(self, copy: Copy) -> None:
        self.clear()
        self._copy = copy

    def clear(self) -> None:
        self._timer.stop()
        self._jobs.stop()
        if self._copy:
            self._copy.delete()
        self._copy = self.kept = None

    def _keep(self) -> None:
        if self._jobs.busy:
            return self._timer.start()
        if (project := self._unsaved()) is None:
            return
        try:
            write = partial((self._copy or self._new_copy()).write, project, self.origin)
        except OSError:
            return self.failed.emit()
        self._jobs.start(write, lambda _: setattr(self, "kept", project))

    def _new_copy(self) -> Copy:
        _root().mkdir(parents=True, exist_ok=True)
        self._copy = Copy(Path(tempfile.mkdtemp(dir=_root())))  # which only its owner may open
        self._copy.lock.tryLock(0)
        return self._copy
