"""The project file: a ZIP of JSON and plain arrays, as docs/project-file.md describes it.

The JSON's keys are the fields of `Project` and of what it holds. So renaming or removing a field
changes the format, and needs a new `FORMAT` and a migration.
"""

import dataclasses
import hashlib
import io
import json
import math
import zipfile
import zlib
from enum import Enum
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from dgapp import __version__
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place
from dgapp.core.project import Project
from dgapp.project.moved_files import find_moved
from dgapp.project.saving import write_files
from dgapp.project.study_file import located, relative
from dgapp.readers.files import reading

SUFFIX = ".dgproj"
FORMAT = 1
MAX_BYTES = 8 * 10**9  # unpacked
MAX_JSON_BYTES = 5 * 10**8
_MANIFEST, _CONTENT = "manifest.json", "project.json"
_NAME = "dgapp project"


class _Content(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid", defer_build=True)
    project: Project


def write_project(project: Project, file: Path, monitor: Monitor) -> None:
    write_files(file.parent, {file.name: project_bytes(project, file, monitor)})


def project_bytes(project: Project, file: Path, monitor: Monitor) -> bytes:
    """Its paths are relative to `file`, where it is to stand."""
    folder, buffer, stored = file.parent, io.BytesIO(), set()
    relative_here = cache(lambda path: relative(path, folder))

    def store(array: np.ndarray) -> str:
        """Named by its content, so that runs on the same data share it."""
        monitor.check()
        np.save(content := io.BytesIO(), array, allow_pickle=False)
        name = f"arrays/{hashlib.sha256(content.getbuffer()).hexdigest()[:32]}.npy"
        if name not in stored:
            stored.add(name)
            archive.writestr(name, content.getbuffer())
        return name

    def plain(value: Any) -> Any:
        match value:
            case np.ndarray():
                return {"$array": store(value)}
            case Path():
                return {"$file": relative_here(value)}
            case Enum():
                return value.value
            case float() if not math.isfinite(value):
                return str(value)  # JSON has no such numbers
            case np.generic():
                return value.item()
            case tuple() | list():
                return [plain(each) for each in value]
            case dict() | BaseModel():
                return {key: plain(each) for key, each in dict(value).items()}
            case _ if dataclasses.is_dataclass(value):
                return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
        return value

    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        manifest = {"content": _NAME, "format": FORMAT, "dgapp_version": __version__}
        archive.writestr(_MANIFEST, json.dumps(manifest))
        archive.writestr(_CONTENT, json.dumps(plain({"project": project}), allow_nan=False))
        _check_size(archive, file, "Remove some runs, and save it again.")
    return buffer.getvalue()


def read_project(file: Path, monitor: Monitor) -> Project:
    with reading(file), file.open("rb") as stream:
        signature = stream.read(2)
        if signature not in (b"", b"PK"):
            raise _foreign(file)
        try:
            with zipfile.ZipFile(stream) as archive:
                _check_size(archive, file, "Ask for a copy with fewer runs.")
                _check_manifest(archive, file)
                return _unpack(archive, file, monitor)
        except _DAMAGE:
            cause = "The project file is damaged or cut short."
            remedy = "Copy it again, or open an earlier copy."
            raise InputError("damaged-project", cause, remedy, Place(file)) from None


# What zipfile, json, NumPy and pydantic raise. RuntimeError is for a password or deep nesting.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError)


def _unpack(archive: zipfile.ZipFile, file: Path, monitor: Monitor) -> Project:
    @cache
    def array(name: str) -> np.ndarray:
        monitor.check()
        # Read whole first, which is what checks a member's CRC.
        return np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)

    paths: dict[str, Path] = {}

    def path(name: str) -> Path:
        if name not in paths:
            paths[name] = located(Path(name), file.parent)
        return paths[name]

    def restore(keys: dict[str, Any]) -> Any:
        if keys.keys() == {"$array"}:
            return array(keys["$array"])
        return path(keys["$file"]) if keys.keys() == {"$file"} else keys

    def parse() -> Project:
        keys = json.loads(archive.read(_CONTENT), object_hook=restore)
        return _Content.model_validate(keys).project

    project = parse()
    full = [paths[name] for name in paths if PureWindowsPath(name).drive]
    if project.cohort and (moved := find_moved(full, project.cohort, file.parent.resolve())):
        paths.update({name: moved.get(old, old) for name, old in paths.items()})
        return parse()
    return project


def _check_manifest(archive: zipfile.ZipFile, file: Path) -> None:
    match _MANIFEST in archive.namelist() and json.loads(archive.read(_MANIFEST)):
        case {"content": content, "format": int(version)} if content == _NAME:
            if version > FORMAT:
                cause = (
                    f"The project was saved by a newer dgapp, in format {version}. This one, "
                    f"{__version__}, reads up to format {FORMAT}."
                )
                raise InputError("newer-project", cause, "Update dgapp to open it.", Place(file))
        case _:
            raise _foreign(file)


def _check_size(archive: zipfile.ZipFile, file: Path, remedy: str) -> None:
    """zipfile never unpacks more than a member's stated size."""
    members = archive.infolist()
    arrays = sum(each.file_size for each in members)
    text = sum(each.file_size for each in members if each.filename in (_MANIFEST, _CONTENT))
    if arrays > MAX_BYTES or text > MAX_JSON_BYTES:
        cause = (
            f"The project is too large: unpacked, it may hold {MAX_BYTES // 10**9} GB, of which "
            f"{MAX_JSON_BYTES // 10**6} MB of text."
        )
        raise InputError("project-too-large", cause, remedy, Place(file))


def _foreign(file: Path) -> InputError:
    remedy = f"A project's name ends in {SUFFIX}. For a table of data, use Import my data."
    return InputError("not-a-project", "This file is not a dgapp project.", remedy, Place(file))
