"""A copy of unsaved work, and the offer to recover it after a crash."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QFrame

from dgapp.core.monitor import Monitor
from dgapp.figures.main_thread import give_way
from dgapp.project.project import Project
from dgapp.project.project_file import SUFFIX, project_bytes
from dgapp.project.saving import write_file
from dgapp.ui.shared import preferences
from dgapp.ui.shared.feedback import confirm_discard
from dgapp.ui.shared.waiting import JobRunner
from dgapp.ui.shared.widgets import button, label, row
from dgapp.workspace.workspace import Workspace

DELAY_MS = 1500


class _Patient(Monitor):
    """Has a job that nobody waits for stand still while the window is at work."""

    def __init__(self, job: Monitor) -> None:
        super().__init__()
        self._job = job

    def check(self) -> None:
        with self._job.watching():
            give_way()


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
        with (patient := _Patient(monitor)).watching():
            content = project_bytes(project, self.file, patient)
        write_file(self.file, content, private=True, monitor=monitor)

    def delete(self) -> None:
        self.lock.unlock()
        shutil.rmtree(self.file.parent, ignore_errors=True)


def abandoned() -> Iterator[Copy]:
    """Yield the copies of windows that crashed, locked so that only one window offers them."""
    for copy in map(Copy, preferences.data_folder().glob("recovery/*/")):
        if copy.lock.tryLock(0):
            if copy.file.exists():
                yield copy
            else:
                copy.delete()


class Recovery(QObject):
    def __init__(self, parent: QObject, workspace: Workspace, failed: Callable[[], None]) -> None:
        super().__init__(parent)
        self._workspace, self._failed = workspace, failed
        self._copy: Copy | None = None
        self.kept: Project | None = None
        self._jobs = JobRunner(self)
        self._jobs.failed.connect(lambda: failed())
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._keep)

    def follow(self) -> None:
        """Schedule a copy if there is new unsaved work, or delete the copy if there is none."""
        project = self._workspace.unsaved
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
        if (project := self._workspace.unsaved) is None:
            return
        try:
            write = partial((self._copy or self._new_copy()).write, project, self._workspace.file)
        except OSError:
            return self._failed()
        self._jobs.start(write, lambda _: setattr(self, "kept", project))

    def _new_copy(self) -> Copy:
        root = preferences.data_folder() / "recovery"
        root.mkdir(parents=True, exist_ok=True)
        self._copy = Copy(Path(tempfile.mkdtemp(dir=root)))  # which only its owner may open
        self._copy.lock.tryLock(0)
        return self._copy


class RecoveryOffer(QFrame):
    def __init__(self, recover: Callable[[Copy], bool]) -> None:
        super().__init__()
        self._recover = recover
        self._copies = sorted(abandoned(), key=lambda copy: copy.time)
        self._text = label(role="warning")
        self.recover_button = button("Recover", self._take, "primary")
        self.delete_button = button("Delete…", self._delete)
        parts = self._text, self.recover_button, self.delete_button
        self.setLayout(row(*parts, grow=self._text, margin=8))
        self._show()

    def release(self) -> None:
        """Unlock the copies, so that the next window offers them."""
        while self._copies:
            self._copies.pop().lock.unlock()

    def _take(self) -> None:
        if self._recover(self._copies[-1]):
            self._copies.pop()
            self._show()

    def _delete(self) -> None:
        if confirm_discard(self, "Delete this unsaved work for good?"):
            self._copies.pop().delete()
            self._show()

    def _show(self) -> None:
        if self._copies:
            time, origin = self._copies[-1].time, self._copies[-1].origin
            what = f"changes to “{origin.stem}”" if origin else "work"
            self._text.setText(
                f"dgapp closed unexpectedly. Your unsaved {what} of {time.day} {time:%B %Y, %H:%M} "
                "can be recovered."
            )
        else:
            self.hide()
