# PyInstaller's one-folder build, for Windows, macOS and Linux. packaging/build.py runs it.
import os
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

ROOT, WORK = Path(SPECPATH).parent, Path(workpath)
sys.path[:0] = [str(ROOT), SPECPATH]

import assets

from dgapp import __version__

WINDOWS, MACOS = sys.platform == "win32", sys.platform == "darwin"

UNUSED_MODULES = [
    *("PIL", "matplotlib", "numba", "pytest", "setuptools", "tkinter", "ssl", "_ssl"),
    *("readline", "curses", "sqlite3", "pydoc_data", "dask", "distributed", "pyqtgraph.opengl", "pyqtgraph.examples"),
    *(f"PySide6.Qt{name}" for name in ("Network", "DBus", "Qml", "Quick", "Sql", "UiTools")),
]
UNUSED_FILES = re.compile(
    r"opengl32sw|Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglF[Ss]|Wayland|WlShell)"
    r"|PySide6/(Qt/)?(translations|plugins/(tls|networkinformation|generic|egl|wayland|xcbgl))"
    r"|plugins/imageformats/(lib)?q(?!svg|tiff)"
    r"|plugins/platforms/(lib)?q(vnc|eglfs|linuxfb|minimal|vkkhr|wayland|direct2d)"
    r"|platformthemes/libqgtk3|^(nibabel/(nicom/)?tests|pyqtgraph/colors/maps)/"
)

found = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    datas=[
        (str(ROOT / "resources"), "dgapp/resources"),
        (str(ROOT / "docs"), "dgapp/docs"),
        # Each result records these versions.
        *(each for name in ("numpy", "scipy", "clarabel", "nibabel") for each in copy_metadata(name)),
    ],
    hiddenimports=collect_submodules("pyreadstat"),  # its compiled parts import each other
    excludes=UNUSED_MODULES,
    module_collection_mode={"docx": "pyz+py"},  # it finds its templates by way of parts/..
)
binaries, datas = (
    [each for each in files if not UNUSED_FILES.search(Path(each[0]).as_posix())]
    for files in (found.binaries, found.datas)
)
if sys.platform == "linux":
    binaries = assets.without_orphans(binaries)
licences = assets.write_licences(WORK, [*found.pure, *binaries])
datas.append((f"dgapp/resources/{licences.name}", str(licences), "DATA"))

icon = str(assets.write_icon(WORK, ".icns" if MACOS else ".ico"))
identity = os.environ.get("MACOS_SIGNING_IDENTITY") or None
modules = PYZ(found.pure)


def program(name, console):
    return EXE(
        modules,
        found.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=icon if WINDOWS or MACOS else None,
        version=assets.version_information(name) if WINDOWS else None,
        contents_directory="dgapp-files",
        codesign_identity=identity,
        argv_emulation=False,  # it would take macOS's first open event, which the window handles
    )


# On Windows a program has either a console or none, so the window needs one of its own.
programs = [program("dgapp", console=not MACOS)]
programs += [program("dgapp-window", console=False)] if WINDOWS else []
folder = COLLECT(*programs, binaries, datas, name="dgapp")

if MACOS:
    kind = "org.dgapp.project"
    BUNDLE(
        folder,
        name="dgapp.app",
        icon=icon,
        version=__version__,
        bundle_identifier="org.dgapp.dgapp",
        info_plist={
            "LSMinimumSystemVersion": assets.oldest_macos(),
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "dgapp project",
                    "CFBundleTypeRole": "Editor",
                    "CFBundleTypeIconFile": Path(icon).name,
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [kind],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": kind,
                    "UTTypeDescription": "dgapp project",
                    "UTTypeConformsTo": ["public.data", "public.content"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["dgproj"]},
                }
            ],
        },
    )
