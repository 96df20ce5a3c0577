"""Whose an image is, from its name or its folder's."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from dgapp.core.notice import InputError, Place
from dgapp.readers.identifiers import loose
from dgapp.readers.images.series import prefixes, stem, subject_of

_MOST_WORDS = 8


def image_ids(files: Sequence[Path], known: Collection[str] = ()) -> list[str]:
    """Such as sub-01, or sub-01_ses-M00. `known` IDs help to tell an ID from what surrounds it."""
    subjects = [subject_of(file) for file in files]
    if all(subjects):
        return subjects
    prefix = prefixes(files)
    names = [stem(file).removeprefix(prefix[file]) for file in files]
    if len(set(names)) < len(names):
        names = _folders(files) or names
    names = [subject or name for subject, name in zip(subjects, names, strict=True)]
    words = [_words(name) for name in names]
    shared = _alike([each[:0:-1] for each in words]) if len(names) > 1 else 0
    plain = ["".join(each[: len(each) - shared]) for each in words]
    wanted = set(map(loose, known))

    def matched(ids: Sequence[str]) -> int:
        return sum(n == 1 and key in wanted for key, n in Counter(map(loose, ids)).items())

    if not known or 2 * matched(plain) > len(files):
        return plain
    unwarped = [re.sub("^s?w", "", stem(file)) for file in files]
    readings = {(*map(loose, ids),): ids for n in (unwarped, names) for ids in _readings(n)}
    best, *others = sorted([plain, *readings.values()], key=matched, reverse=True)
    for other in takewhile(lambda ids: 2 * matched(ids) > matched(best), others):
        pairs = zip(files, best, other, strict=True)
        for file, first, second in pairs:
            if loose(first) != loose(second) and {loose(first), loose(second)} <= wanted:
                raise InputError(
                    "ambiguous-image-ids",
                    "The images' names have two parts that could each be a participant's ID.",
                    "Name the files by ID alone, or link them to people with a sample sheet.",
                    Place(file),
                    f"it could be {first} or {second}",
                )
    return best


def _words(name: str) -> list[str]:
    """Each but the first begins with its gap."""
    return [word for word in re.split(r"(?=[_ .-])", name) if word]


def _folders(files: Sequence[Path]) -> list[str]:
    """The level at which each image has a folder of its own name, if there is one."""
    common = os.path.commonpath(files)
    levels = zip(*(file.relative_to(common).parts[:-1] for file in files), strict=False)
    return next((list(level) for level in levels if len(set(level)) == len(files)), [])


def _readings(names: Sequence[str]) -> Iterator[list[str]]:
    """Every run of words. Only words and letters that all names share may go from its front."""
    words = [_words(name) for name in names]
    for first in range(min(_MOST_WORDS, *map(len, words))):
        dropped = [each[:first] for each in words]
        # In AD_01 and CN_01 the first word is part of the ID. In scan1_s40 it need not be.
        if len({re.sub(r"\d", "", "".join(each)) for each in dropped}) > 1:
            return
        for last in (*range(first + 1, first + 5), None):
            runs = ["".join(each[first:last]).lstrip("_ .-") for each in words]
            letters = re.match(r"\D*", runs[0][: _alike(runs)])
            for cut in range(letters.end() + 1 if letters else 1):
                yield [run[cut:] for run in runs]


def _alike(sequences: Sequence[Sequence[str]]) -> int:
    """For how long they all begin alike."""
    places = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, places))
