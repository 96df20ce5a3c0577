"""The project file: a ZIP of JSON and plain arrays, as docs/project-file.md describes it."""

import dataclasses
import hashlib
import io
import json
import lzma
import math
import tokenize
import zipfile
import zlib
from functools import cache
from pathlib import Path, PureWindowsPath

import numpy as np

from dgapp import __version__
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place
from dgapp.project.format_1 import from_format_1
from dgapp.project.format_2 import from_format_2
from dgapp.project.moved_files import find_moved
from dgapp.project.project import Project, with_encodings
from dgapp.project.saving import write_file
from dgapp.project.schema import decode, encode
from dgapp.project.study_file import located, relative
from dgapp.readers.files import reading

SUFFIX = ".dgproj"
FORMAT = 3
_MOST_COMPRESSED = 100_000  # numbers in an array
MAX_BYTES = 8 * 10**9  # unpacked
MAX_JSON_BYTES = 5 * 10**8
_MANIFEST, _CONTENT = "manifest.json", "project.json"
_NAME = "dgapp project"


def write_project(project: Project, file: Path, monitor: Monitor) -> Path | None:
    """Return the new name of a file that was in the way, if that was not a readable project."""
    content = project_bytes(project, file, monitor)
    return write_file(file, content, True, _is_foreign(file), monitor)


def _is_foreign(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            _check_manifest(archive, file)
    except FileNotFoundError:
        return False
    except (InputError, OSError, *_DAMAGE):
        return True
    return False


def project_bytes(project: Project, file: Path, monitor: Monitor) -> bytes:
    """Its paths are relative to `file`, where it is to stand."""
    folder, buffer, stored = file.parent, io.BytesIO(), set()
    project = dataclasses.replace(project, study=with_encodings(project.study, project.cohort))
    relative_here = cache(lambda path: relative(path, folder))

    def store(array: np.ndarray) -> str:
        """Named by its content, so that runs on the same data share it."""
        monitor.check()
        np.save(content := io.BytesIO(), array, allow_pickle=False)
        name = _array_name(content.getbuffer())
        if name not in stored:
            stored.add(name)
            # Measurements would take a second for every 50 MB, and hardly shrink.
            plain = array.dtype == float and array.size > _MOST_COMPRESSED
            archive.writestr(name, content.getbuffer(), zipfile.ZIP_STORED if plain else None)
        return name

    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        manifest = {"content": _NAME, "format": FORMAT, "dgapp_version": __version__}
        archive.writestr(_MANIFEST, json.dumps(manifest))
        archive.writestr(_CONTENT, encode(project, store, relative_here))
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
                return _unpack(archive, file, _check_manifest(archive, file), monitor)
        except _DAMAGE:
            cause = "The project file is damaged or cut short."
            remedy = "Copy it again, or open an earlier copy."
            raise InputError("damaged-project", cause, remedy, Place(file)) from None


# What zipfile, json, NumPy and pydantic raise. RuntimeError is for a password or deep nesting.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    AttributeError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
    OverflowError,
    SyntaxError,
    lzma.LZMAError,
    tokenize.TokenError,
)


def _unpack(archive: zipfile.ZipFile, file: Path, version: int, monitor: Monitor) -> Project:
    @cache
    def array(name: str) -> np.ndarray:
        monitor.check()
        # Read whole first, which is what checks a member's CRC.
        if name != _array_name(content := archive.read(name)):
            raise ValueError("some stored numbers are not the ones that were saved")
        return _read_array(content)

    paths: dict[str, Path] = {}

    def path(name: str) -> Path:
        if name not in paths:
            paths[name] = located(Path(name), file.parent)
        return paths[name]

    content = json.loads(archive.read(_CONTENT))
    if version == 1:
        content = from_format_1(content)
    if version <= 2:
        content = from_format_2(content)

    def parse() -> Project:
        if isinstance(project := decode(content, array, path), Project):
            return project
        raise ValueError("it holds no project")

    project = parse()
    full = [paths[name] for name in paths if PureWindowsPath(name).drive]
    if project.cohort and (moved := find_moved(full, project.cohort, file.parent.resolve())):
        paths.update({name: moved.get(old, old) for name, old in paths.items()})
        return parse()
    return project


def _array_name(content: bytes | memoryview) -> str:
    return f"arrays/{hashlib.sha256(content).hexdigest()[:32]}.npy"


def _read_array(content: bytes) -> np.ndarray:
    """NumPy makes room for the shape that the header states, so that is checked first."""
    stream, npy = io.BytesIO(content), np.lib.format
    first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, kind = read_header(stream)
    if kind.kind not in "biuf" or math.prod(shape) * kind.itemsize != len(content) - stream.tell():
        raise ValueError("the header does not describe the numbers that follow it")
    return npy.read_array(io.BytesIO(content), allow_pickle=False)


def _check_manifest(archive: zipfile.ZipFile, file: Path) -> int:
    """Return the project's format."""
    match _MANIFEST in archive.namelist() and json.loads(archive.read(_MANIFEST)):
        case {"content": content, "format": int(version)} if content == _NAME:
            if version > FORMAT:
                cause = (
                    f"The project was saved by a newer dgapp, in format {version}. This one, "
                    f"{__version__}, reads up to format {FORMAT}."
                )
                raise InputError("newer-project", cause, "Update dgapp to open it.", Place(file))
            return version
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
