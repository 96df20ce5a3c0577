"""What dgapp.spec makes on the way: icons, version information and the third-party licences."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from dgapp import __version__
from dgapp.core.resources import RESOURCES

Entry = tuple[str, str, str]  # PyInstaller's: the name in the app, the source and the kind

_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_QT = (
    "Qt and PySide6 are used under the GNU Lesser General Public License, version 3, whose text is "
    "in dgapp/resources/atlases/licenses. They are separate libraries that you may replace. Their "
    "source, with the notices of the code that they include, is at download.qt.io."
)


def write_icon(folder: Path, suffix: str) -> Path:
    reader = QImageReader(str(RESOURCES / "icons" / "dgapp.svg"))
    reader.setScaledSize(QSize(1024, 1024))
    reader.read().save(str(folder / "dgapp.png"))
    Image.open(folder / "dgapp.png").save(folder / f"dgapp{suffix}")
    return folder / f"dgapp{suffix}"


def version_information(program: str) -> Any:
    from PyInstaller.utils.win32 import versioninfo as info  # it loads only on Windows

    numbers = (*map(int, re.findall(r"\d+", __version__)[:3]), 0)
    strings = {
        "ProductName": "dgapp",
        "FileDescription": "dgapp",
        "ProductVersion": __version__,
        "FileVersion": __version__,
        "OriginalFilename": f"{program}.exe",
        "LegalCopyright": "GPL-3.0-or-later",
    }
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in strings.items()])
    english = info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), english]
    )


def oldest_macos() -> str:
    """The newest that any of the installed wheels asks for."""
    tags = " ".join(each.read_text("WHEEL") or "" for each in metadata.distributions())
    return "{}.{}".format(
        *max((int(a), int(b)) for a, b in re.findall(r"macosx_(\d+)_(\d+)", tags))
    )


def without_orphans(binaries: list[Entry]) -> list[Entry]:
    """Leave out the Linux system's libraries that only the plugins which were left out needed."""
    from PyInstaller.depend.bindepend import get_imports

    def is_system(source: str) -> bool:
        return source.startswith(("/lib", "/usr/lib")) and "python" not in source

    own = [source for _, source, kind in binaries if kind != "SYMLINK" and not is_system(source)]
    needed = {Path(name).name for source in own for name, _ in get_imports(source)}
    return [each for each in binaries if not is_system(each[1]) or each[0] in needed]


def write_licences(folder: Path, entries: Sequence[Entry]) -> Path:
    """Of everything that the app holds, and of PyInstaller, whose launcher starts it."""
    modules = {re.split(r"[./\\]", name)[0] for name, _, _ in entries} | {"PyInstaller"}
    owners = metadata.packages_distributions()
    names = {name for module in modules - {"dgapp"} for name in owners.get(module, ())}
    parts = [("Qt", _QT), ("Python", _python_licence())]
    parts += [_package_licence(name) for name in sorted(names, key=str.lower)]
    parts += _system_licences([source for _, source, kind in entries if kind == "BINARY"])
    file = folder / "THIRD-PARTY-LICENCES.txt"
    file.write_text("".join(f"===== {name} =====\n{text}\n\n" for name, text in parts), "utf-8")
    return file


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def _python_licence() -> str:
    places = (Path(sys.base_prefix), Path(re.__file__).parents[1])
    return _read(next(file for place in places for file in place.glob("LICENSE*")))


def _package_licence(name: str) -> tuple[str, str]:
    package = metadata.distribution(name)
    files = [f for f in package.files or () if "dist-info" in str(f) and _LICENCE.search(str(f))]
    stated = package.metadata.get_all("License-Expression") or package.metadata.get_all("License")
    texts = [*(stated or ())[: not files], *(_read(Path(file.locate())) for file in files)]
    if not texts:
        sys.exit(f"{name} states no licence.")
    return f"{name} {package.version}", "\n".join(texts)


def _system_licences(sources: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Those of Debian's and Ubuntu's libraries."""
    names = [f"*/{Path(s).name}" for s in sources if s.startswith(("/lib", "/usr/lib"))]
    if names and Path("/usr/bin/dpkg").exists():
        listed = subprocess.run(["dpkg", "-S", *names], capture_output=True, text=True, check=False)
        for package in sorted({line.split(":")[0] for line in listed.stdout.splitlines()}):
            if (file := Path("/usr/share/doc", package, "copyright")).exists():
                yield package, _read(file)
