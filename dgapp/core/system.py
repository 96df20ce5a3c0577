"""The operating system's name, and the settings of a process that only computes."""

import atexit
import gc
import platform
import sys

_FIRST_WINDOWS_11_BUILD = 22000
_WORKSTATION = 1  # Windows' VER_NT_WORKSTATION; the other product types are servers


def system_name() -> str:
    """Return the system's name and version, such as "Windows 11 (build 26100)".

    Windows 11 and the servers all give their version as 10.0, and so Python 3.11 calls them
    Windows 10. Only the build number and the product type tell them apart.
    """
    if sys.platform == "win32":
        version = sys.getwindowsversion()
        if version.product_type != _WORKSTATION:
            release = "Server"
        else:
            release = "11" if version.build >= _FIRST_WINDOWS_11_BUILD else "10"
        return f"Windows {release} (build {version.build})"
    return platform.platform()


def collect_rarely() -> None:
    """Spare a process the search for cyclic garbage, which takes a fifth of a short command."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
