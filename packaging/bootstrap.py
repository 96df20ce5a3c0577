"""Set dgapp up from a checkout, with nothing but Python installed, and then use it.

python packaging/bootstrap.py [ARGUMENTS]    run dgapp: with no arguments, its window
python packaging/bootstrap.py test [...]     run the tests
python packaging/bootstrap.py lint           run ruff, mypy and import-linter
python packaging/bootstrap.py build          build the installers for this system, into dist/
"""

from __future__ import annotations

import ctypes
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UV = "uv==0.14.0"

# What Qt needs from a Linux system, with the Debian and Ubuntu packages that have it.
LINUX_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def call(*command: str | Path, folder: Path | None = None) -> None:
    if status := subprocess.call(command, cwd=folder):
        sys.exit(status)


def install_linux_libraries() -> None:
    missing = []
    for library, package in LINUX_LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    if not missing:
        return
    print(f"Qt needs these system packages: {' '.join(missing)}", flush=True)
    if not shutil.which("apt-get"):
        sys.exit("Install your distribution's equivalents, and run this again.")
    apt = [*["sudo"] * (os.geteuid() != 0), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    call(*apt, "update", "-qq")
    call(*apt, "install", "-qq", "--no-install-recommends", "fonts-dejavu-core", *missing)


def install_uv() -> Path:
    """uv gets an environment of its own, since it manages the project's."""
    folder = ROOT / ".uv"
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not shutil.which("uv", path=programs):
        venv.create(folder, with_pip=True, clear=True, symlinks=os.name != "nt")
        call(programs / "python", "-m", "pip", "install", "--quiet", UV)
    return programs / "uv"


def main(arguments: list[str]) -> None:
    task = arguments[0] if arguments else ""
    if sys.platform == "linux" and task not in ("lint", "table", "extract"):
        install_linux_libraries()
    run = (install_uv(), "run", "--locked", "--project", ROOT)
    if task == "test":
        call(*run, "pytest", *arguments[1:], folder=ROOT)
    elif task == "lint":
        for check in ("ruff check", "ruff format --check", "mypy", "lint-imports"):
            call(*run, *check.split(), folder=ROOT)
    elif task == "build":  # apart, so that no package of the tests can get into the app
        only = ("--isolated", "--no-dev", "--group", "build")
        call(*run, *only, "python", ROOT / "packaging" / "build.py", *arguments[1:])
    else:
        call(*run, "--no-dev", "dgapp", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
