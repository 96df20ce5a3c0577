"""Opening and saving projects, and never losing unsaved work."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox

from dgapp.core.project import Project
from dgapp.core.study import Study
from dgapp.project.project_file import SUFFIX, write_project
from dgapp.project.study_file import read_study
from dgapp.ui import feedback, preferences
from dgapp.ui.background import open_project
from dgapp.ui.recovery import Copy, Recovery
from dgapp.ui.waiting import wait_for
from dgapp.ui.widgets import confirm_discard

if TYPE_CHECKING:
    from dgapp.ui.main_window import MainWindow

Button = QMessageBox.StandardButton
_NO_RECOVERY = "The copy for recovery after a crash could not be written, so save your work."


def _time_of(file: Path) -> int | None:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return None


class Projects(QObject):
    changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._workspace = window, window.workspace
        self.file: Path | None = None
        self._saved: Project | None = None
        self._time: int | None = None  # of the file, when it was last read or written here
        self.recovery = Recovery(self, self.unsaved)
        self.recovery.failed.connect(lambda: window.announce(_NO_RECOVERY))
        self._workspace.changed.connect(self.recovery.follow)

    def unsaved(self) -> Project | None:
        """The open project, if closing it would lose something."""
        project = self._workspace.project
        # A study file's data can be read again, so merely opening one is no work.
        same = project and (project if self.file else replace(project, cohort=None)) == self._saved
        return None if same else project

    def begin(self, study: Study, on_file: bool) -> None:
        """A new project, from a study file or from the wizard."""
        self._workspace.open(study, keep_runs=False)
        self._opened(None, Project(study) if on_file else None)

    def ask_and_open(self) -> None:
        kinds = f"Projects and study files (*{SUFFIX} *.toml);;All files (*)"
        start = feedback.last_folder()
        if name := QFileDialog.getOpenFileName(self._window, "Open", start, kinds)[0]:
            feedback.remember_folder(Path(name))
            self.open(Path(name))

    def open(self, file: Path) -> None:
        """The file is read first, so that a bad one costs nothing that is open."""
        with feedback.reporting(self._window):
            if file.suffix.lower() == ".toml":
                study = read_study(file)
                if self.may_close():
                    self.begin(study, on_file=True)
                return
            file = file.resolve()
            read = partial(
                wait_for, self._window, "Opening the project", partial(open_project, file)
            )
            time, opened = _time_of(file), read()
            if self.may_close():
                if time != _time_of(file):  # it is the open project, which was saved just now
                    opened = read()
                self._workspace.open_project(opened)
                self._opened(file, self._workspace.project)

    def recover(self, copy: Copy) -> bool:
        with feedback.reporting(self._window):
            opened = wait_for(self._window, "Recovering", partial(open_project, copy.file))
            if self.may_close():
                self._workspace.open_project(opened)
                self._opened(copy.origin, None)
                if self._time and self._time > copy.file.stat().st_mtime_ns:
                    self._time = 0  # it has been saved again since the crash, so Save must ask
                self.recovery.adopt(copy)
                self.recovery.follow()
                self._window.announce("Your work is recovered, and not yet saved.")
                return True
        return False

    def save(self) -> bool:
        if self.file is None or _time_of(self.file) is None:  # never saved, or moved since
            return self.save_as()
        if _time_of(self.file) != self._time:
            question = "The project's file was changed elsewhere since you opened it. Replace it?"
            if QMessageBox.question(self._window, "dgapp", question) != Button.Yes:
                return self.save_as()
        return self._write(self.file)

    def save_as(self) -> bool:
        name = (
            str(self.file)
            if self.file and _time_of(self.file) is not None
            else self._suggested_name()
        )
        kinds = {"dgapp project": SUFFIX}
        file = feedback.ask_where_to_save(self._window, "Save the project", name, kinds)
        return file is not None and self._write(file.resolve())

    def _suggested_name(self) -> str:
        """Beside the user's data, and not in the last folder, which may be one to send out."""
        study = self._workspace.study
        assert study
        name = re.sub(r"[\W_]+", " ", study.title).strip()[:60] or "study"
        folder = study.participants.files[0].path.parent
        own = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
        return str(folder / name) if _time_of(folder) and not folder.is_relative_to(own) else name

    def may_close(self) -> bool:
        if self._workspace.analysing:
            if not confirm_discard(self._window, "An analysis is running. Stop and discard it?"):
                return False
            self._window.jobs.stop()
        if self.file and _time_of(self.file) is None:  # it is gone, so this is the only copy
            self._saved = None
        if self.unsaved() is None:
            return True
        question = "This project has changes that are not saved. Save them?"
        choices = Button.Save | Button.Discard | Button.Cancel
        answer = QMessageBox.question(self._window, "dgapp", question, choices, Button.Save)
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def _write(self, file: Path) -> bool:
        with feedback.reporting(self._window):
            if project := self._workspace.project:
                write = partial(write_project, project, file)
                kept = wait_for(self._window, "Saving the project", write)
                self._remember(file, project)
                self._window.announce(
                    f"Saved {file}. It holds participants' data: keep it safe."
                    + (f" The file that had this name is now {kept.name}." if kept else "")
                )
                return True
        return False

    def _opened(self, file: Path | None, saved: Project | None) -> None:
        self._window.report(None)
        self._window.show_workspace()
        self._remember(file, saved)

    def _remember(self, file: Path | None, saved: Project | None) -> None:
        self.file, self._saved, self._time = file, saved, _time_of(file) if file else None
        self.recovery.origin = file
        if file:
            preferences.remember_project(file)
        self.recovery.follow()
        self.changed.emit()
