"""Who may open the files that dgapp writes."""

import os
import re
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

# In Windows' security descriptor language: Everyone, Authenticated Users, Users, Interactive,
# Guests, Domain Users and Domain Guests. The last two are numbers at the end of a domain's ID.
_ANY_USER = re.compile(r";(WD|AU|BU|IU|BG|DU|DG|S-1-5-21-[\d-]+-51[34])\)")


def creation_mode(folder: Path, private: bool) -> int:
    """Return the mode for a new file, which the user's umask then restricts.

    A private file is for its owner alone, unless the folder is set up for a group: it has the
    setgid bit, or a default access control list.
    """
    if not private:
        return 0o666
    shared = bool(folder.stat().st_mode & stat.S_ISGID)
    if sys.platform == "linux":
        with suppress(OSError):
            shared = shared or "system.posix_acl_default" in os.listxattr(folder)
    return 0o660 if shared else 0o600


def without_any_user(descriptor: str) -> str:
    """Return a Windows access list that keeps named users and groups, but not "any user".

    `descriptor` has a file's owner and inherited access list. A folder such as C:\\Data lets
    every user in, whereas one that is set up for a group names that group.
    """
    owner, _, access = descriptor.removeprefix("O:").partition("D:")
    entries = re.findall(r"\(.*?\)(?=\(\w+;|$)", access)
    kept = [each for each in entries if not (each.startswith("(A;") and _ANY_USER.search(each))]
    if entries and kept == entries:
        return f"D:{access}"
    # The list no longer follows the folder's (P), so no entry is marked as inherited (ID).
    own = "".join(re.sub(r"^(\(\w+;(?:[A-Z]{2})*?)ID", r"\1", each) for each in kept)
    return f"D:P{own}(A;;FA;;;{owner})"


def set_permissions(new: Path, earlier: Path | None, private: bool) -> None:
    """Give an empty file the permissions of the `earlier` one that it will replace, if any."""
    with suppress(OSError):  # memory sticks and some network shares have no permissions
        if sys.platform == "win32":
            if earlier or private:
                _copy_access_list(earlier or new, new, restricted=not earlier)
        elif earlier:
            shutil.copystat(earlier, new)  # with its access control list, on Linux
            try:
                os.chown(new, -1, earlier.stat().st_gid)
            except OSError:  # what that group was allowed must not pass to another
                new.chmod(earlier.stat().st_mode & ~stat.S_IRWXG)


if sys.platform == "win32":
    import ctypes
    from ctypes import byref, wintypes

    _OWNER, _ACCESS_LIST, _REVISION = 1, 4, 1

    def _call(function: str, *arguments: object) -> None:
        if not getattr(ctypes.WinDLL("advapi32", use_last_error=True), function)(*arguments):
            raise ctypes.WinError(ctypes.get_last_error())

    def security_descriptor(file: Path) -> str:
        """Return a file's owner and access list, in the security descriptor language."""
        parts, text = _OWNER | _ACCESS_LIST, wintypes.LPWSTR()
        binary = ctypes.create_string_buffer(2**17)  # an access list has at most 64 kB
        _call("GetFileSecurityW", str(file), parts, binary, len(binary), byref(wintypes.DWORD()))
        to_text = "ConvertSecurityDescriptorToStringSecurityDescriptorW"
        _call(to_text, binary, _REVISION, parts, byref(text), None)
        try:
            return text.value or ""
        finally:
            ctypes.windll.kernel32.LocalFree(text)

    def _copy_access_list(source: Path, target: Path, restricted: bool) -> None:
        text, binary = security_descriptor(source), wintypes.LPVOID()
        text = without_any_user(text) if restricted else text
        to_binary = "ConvertStringSecurityDescriptorToSecurityDescriptorW"
        _call(to_binary, text, _REVISION, byref(binary), None)
        try:
            _call("SetFileSecurityW", str(target), _ACCESS_LIST, binary)
        finally:
            ctypes.windll.kernel32.LocalFree(binary)
