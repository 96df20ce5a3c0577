"""Find the images in a folder, and sort them into series."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from dgapp.core.notice import InputError, Place, counted, listing
from dgapp.readers.files import is_folder

MAX_IMAGES = 100_000
_SUFFIX = re.compile(r"\.(nii|img|hdr)(\.gz)?$", re.IGNORECASE)
_SUBJECT = re.compile(r"sub-[A-Za-z0-9]+(?![A-Za-z0-9-])|\d{3}_S_\d{4,5}")
_SESSION = re.compile(r"(?<![A-Za-z])ses-[A-Za-z0-9]+")
# SPM and CAT12 add letters at the front: s smoothed, m modulated, w warped, c1 or p1 grey matter.
_WARPED = re.compile(r"(s\d{0,2})?(m0?)?wr?[cp][0-6]")
_NATIVE = re.compile(r"(s\d{0,2})?r?[cp][0-6]")
_NATIVE_SPACE = re.compile(r"space-(T1w|T2w|native|orig|individual|fsnative|scanner|anat)(?![a-z])")


def is_image(file: Path) -> bool:
    return _SUFFIX.search(file.name) is not None


def stem(file: Path) -> str:
    return _SUFFIX.sub("", file.name)


def one_of_each(files: Sequence[Path]) -> list[Path]:
    """An .img and its .hdr are one image."""
    given = set(files)
    twins = {file for file in given if file.suffix == ".hdr" and file.with_suffix(".img") in given}
    return [file for file in dict.fromkeys(files) if file not in twins]


def images_in(path: Path) -> list[Path]:
    if not is_folder(path):
        return [path] * is_image(path)
    found: list[Path] = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name[0] != "."]
        found += (Path(folder, name) for name in names if name[0] != "." and _SUFFIX.search(name))
        if len(found) > 2 * MAX_IMAGES:
            cause = f"The folder has more than the {MAX_IMAGES:,} images that dgapp reads."
            raise InputError("file-too-large", cause, "Choose a folder inside it.", Place(path))
    return one_of_each(sorted(found))


def prefixes(files: Sequence[Path]) -> dict[Path, str]:
    """What processing has put in front of each name."""
    stems = {stem(file) for file in files}
    warped = {name[found.end() :] for name in stems if (found := _WARPED.match(name))}

    def prefix(name: str) -> str:
        if subject := _SUBJECT.search(name):
            return name[: subject.start()]
        if found := _WARPED.match(name):
            return found[0]
        # c101 may be control 101, unless there is also a wc101.
        if (found := _NATIVE.match(name)) and (rest := name[found.end() :]):
            return found[0] if rest in warped or rest[0].isalpha() or rest in stems else ""
        cuts = (n for n in (4, 3, 2, 1) if re.fullmatch(r"(s\d?|[wmr])+|y_", name[:n]))
        return next((name[:n] for n in cuts if name[n:] in stems or name[n:] in warped), "")

    return {file: prefix(stem(file)) for file in files}


def refuse_native(file: Path, prefix: str) -> None:
    if _NATIVE.fullmatch(prefix) or _NATIVE_SPACE.search(file.name):
        raise InputError(
            "native-space",
            "The name of the image shows that it is in the person's own space, as SPM's c1 and "
            "CAT12's p1 are, and not in MNI space.",
            "Use the normalised images, such as mwc1, smwc1 or mwp1.",
            Place(file),
        )


def series_in(files: Sequence[Path]) -> dict[str, list[Path]]:
    """By a pattern such as mwp1*, or *_FDG where people have images with several endings."""
    groups: dict[str, list[Path]] = {}
    prefix = prefixes(files)
    for file in files:
        groups.setdefault(prefix[file], []).append(file)
    series: dict[str, list[Path]] = {}
    for start, group in groups.items():
        parts: dict[str, list[Path]] = {}
        for file in group:
            parts.setdefault(_ending(stem(file).removeprefix(start)), []).append(file)
        parted = 1 < len(parts) <= len(group) // 2
        if parted:
            series |= {f"{start}*{ending}": members for ending, members in parts.items()}
        # If nobody has two, the endings may be only notes, or may be different tracers.
        people = [subject_of(f) or stem(f).removesuffix(end) for end in parts for f in parts[end]]
        if not parted or len(set(people)) == len(people):
            series[f"{start}*"] = group
    # In wp001 and wc101, what looks like SPM's prefix may be part of the ID.
    rests = {stem(file).removeprefix(prefix[file]) for file in files}
    if len(groups) > 1 and len(rests) > len(files) // 2 and all(map(str.isdigit, rests)):
        series.setdefault("*", list(files))
    return dict(sorted(series.items()))


def _ending(name: str) -> str:
    """The words that follow the ID and the session, short of any that are numbers or dates."""
    if subject := _SUBJECT.match(name):
        rest = re.sub(rf"_({_SESSION.pattern}|run-\d+)", "", name[subject.end() :])
        return rest if subject[0].startswith("sub-") else re.split(r"[_-][SI]?\d{4}", rest)[0]
    person = re.search(r"^.*?\d[^\W_]*(?=[_ -][^\W\d]|$)", name)
    return name[person.end() :] if person else name


def choose_series(folder: Path, files: Sequence[Path], pattern: str | None) -> list[Path]:
    series = series_in(files)
    if pattern:
        chosen = series.get(pattern) or [
            file for file in files if fnmatch(file.name, pattern) or fnmatch(stem(file), pattern)
        ]
    else:
        chosen = list(files) if len(series) == 1 else []
    if chosen:
        return chosen
    found = (f"{name} ({counted(len(group), 'image')})" for name, group in series.items())
    raise InputError(
        "which-images",
        "No image has such a name." if pattern else "The folder holds several kinds of image.",
        "Choose which images to use.",
        Place(folder),
        f"it has {listing(found, 12)}",
    )


def subject_of(file: Path) -> str:
    folders = file.parent.parts[:-4:-1]
    named = (_SUBJECT.search(file.name), *map(_SUBJECT.fullmatch, folders))
    subject = next(filter(None, named), None)
    if subject is None:
        return ""
    session = next(filter(None, map(_SESSION.search, (file.name, *folders))), None)
    return f"{subject[0]}_{session[0]}" if session and "sub-" in subject[0] else subject[0]
