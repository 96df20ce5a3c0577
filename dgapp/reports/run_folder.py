"""The folder that `dgapp run` fills."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice
from dgapp.core.project import Project, Run
from dgapp.project.project_file import SUFFIX, project_bytes, read_project
from dgapp.project.saving import write_files
from dgapp.readers.files import reading
from dgapp.reports.document.kinds import KINDS
from dgapp.reports.exports import result_files


def write_numbers(folder: Path, run: Run) -> list[Notice]:
    file = folder / f"study{SUFFIX}"
    project = project_bytes(Project(run.study, run.result.cohort, (run,)), file, Monitor())
    earlier = _users_own(file)
    write_files(folder, {**earlier, **result_files(run.result), file.name: project})
    for suffix in KINDS:  # an earlier run's report must not outlast its numbers
        with suppress(OSError):
            (folder / f"report{suffix}").unlink()
    cause = "The project that was there had your changes, and is now “{}”.".format
    return [Notice("project-kept", "info", cause(name)) for name in earlier]


def write_reports(folder: Path, run: Run) -> None:
    try:
        from dgapp.reports.document.headless import report_files
    except ImportError as error:
        cause = f"No report was made, as Qt cannot be loaded ({error})."
        remedy = "Install that library, or open the project in the window elsewhere."
        raise InputError("no-qt", cause, remedy) from None
    write_files(folder, report_files(run))


def _users_own(file: Path) -> dict[str, bytes]:
    """A project that someone has worked on since `run` wrote it, under a name that is free."""
    if not file.is_file():
        return {}
    with suppress(InputError):
        found = read_project(file, Monitor())
        first = [Run.numbered(1, found.study, each.result) for each in found.runs[:1]]
        if found == Project(found.study, found.cohort, tuple(first)):
            return {}
    names = (f"{file.stem}-earlier-{number}{SUFFIX}" for number in count(1))
    free = next(name for name in names if not file.with_name(name).exists())
    with reading(file):
        return {free: file.read_bytes()}
