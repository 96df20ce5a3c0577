"""The folder that `dgapp run` fills. It replaces no project or report that someone worked on."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice
from dgapp.core.project import Project, Run
from dgapp.project.project_file import SUFFIX, project_bytes
from dgapp.project.saving import write_files
from dgapp.readers.files import reading
from dgapp.reports.document.kinds import KINDS

_PROJECT, _REPORTS = f"study{SUFFIX}", [f"report{suffix}" for suffix in KINDS]
_WRITTEN = ".dgapp-run"  # the checksums of those, as `run` left them


def write_numbers(folder: Path, run: Run, numbers: Mapping[str, str]) -> list[Notice]:
    project = Project(run.study, run.result.cohort, (run,))
    own = {_PROJECT: project_bytes(project, folder / _PROJECT, Monitor())}
    changed = dict(_changed(folder))
    write_files(folder, {**changed, **numbers, **own, _WRITTEN: _checksums(own)})
    # What an earlier run wrote must not pass for this one's.
    for name in {*_REPORTS, "chain.csv"} - numbers.keys():
        with suppress(OSError):
            (folder / name).unlink()
    cause = "A file that someone had saved or changed was in the way, and is now “{}”.".format
    return [Notice("file-kept", "info", cause(name)) for name in changed]


def write_reports(folder: Path, run: Run) -> None:
    try:
        from dgapp.reports.document.headless import report_files
    except ImportError as error:
        cause = f"No report was made, as Qt cannot be loaded ({error})."
        remedy = "Install that library, or open the project in the window elsewhere."
        raise InputError("no-qt", cause, remedy) from None
    reports = report_files(run)
    write_files(folder, {**reports, _WRITTEN: _written(folder) + _checksums(reports)})


def _checksums(files: Mapping[str, bytes]) -> bytes:
    return "".join(f"{hashlib.sha256(b).hexdigest()}  {n}\n" for n, b in files.items()).encode()


def _written(folder: Path) -> bytes:
    with reading(file := folder / _WRITTEN):
        return file.read_bytes() if file.is_file() else b""


def _changed(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each under a name that is free."""
    for file in filter(Path.is_file, (folder / name for name in (_PROJECT, *_REPORTS))):
        with reading(file):
            content = file.read_bytes()
        if _checksums({file.name: content}) not in _written(folder):
            names = (f"{file.stem}-earlier-{number}{file.suffix}" for number in count(1))
            yield next(name for name in names if not (folder / name).exists()), content
