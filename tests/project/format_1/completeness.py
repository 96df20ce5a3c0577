"""Prove that the files use all that release 0.1.0 could store or read. Only `make.py` runs this."""

import dataclasses
import re
import tomllib
import typing
from enum import Enum

import numpy as np
from pydantic import BaseModel

from dgapp.project.project import Project

UNREACHABLE = {
    "Cohort.harmonised",  # false only in a passing copy, while a site is left out
}


def check_fields(projects):
    """Each field of each stored class must have a value that is neither empty nor its default."""
    classes, used = set(), set()
    _find_classes(Project, classes)
    _find_used(projects, used)
    fields = {f"{kind.__name__}.{name}" for kind in classes for name in _defaults(kind)}
    print(f"{len(classes)} classes, {len(fields)} fields, unused: {sorted(fields - used)}")
    assert used <= fields
    assert fields - used == UNREACHABLE


def check_keys(study_files, manual):
    """Each key in the manual's table must be in its section of one of the study files."""
    table = manual.read_text(encoding="utf-8").split("| Section | Key | Meaning |")[1]
    documented, section = set(), ""
    for row in table.split("\n\n")[0].splitlines()[2:]:
        _, first, keys, *_ = row.split("|")
        section = first.strip(" `[]") or section
        documented |= {(section, key) for key in re.findall(r"`(\w+)`", keys)}
    inner = ("pattern", "reference", "reference_mask", "orientation", "skip", "image", "labels")
    documented |= {("block", key) for key in inner} | {("any with files", "path")}
    used = set()
    for file in study_files:
        for section, content in tomllib.loads(file.read_text(encoding="utf-8")).items():
            used.add(("top", section))
            used |= {(section, key) for key in _keys(content)}
            if section != "analysis":  # whose `repeats` is not that of a file
                used |= {("any with files", key) for key in _keys(content)}
    print(f"{len(documented)} keys, unused: {sorted(documented - used)}")
    assert documented <= used


def _keys(value):
    if isinstance(value, dict):
        return {*value, *_keys(list(value.values()))}
    return {key for each in value for key in _keys(each)} if isinstance(value, list) else set()


def _defaults(kind):
    """Return each field's default, or None if it has none."""
    if issubclass(kind, BaseModel):
        return {
            name: None if f.is_required() else f.default for name, f in kind.model_fields.items()
        }
    if issubclass(kind, Enum):
        return dict.fromkeys(kind.__members__)
    return {
        f.name: None if f.default is dataclasses.MISSING else f.default
        for f in dataclasses.fields(kind)
    }


def _is_stored(kind):
    return isinstance(kind, type) and (
        dataclasses.is_dataclass(kind) or issubclass(kind, BaseModel | Enum)
    )


def _find_classes(hint, found):
    if _is_stored(hint) and hint not in found:
        found.add(hint)
        inner = typing.get_type_hints(hint)
        hints = [inner[name] for name in _defaults(hint) if name in inner]
    elif isinstance(hint, typing.TypeVar):
        hints = hint.__constraints__
    else:
        hints = typing.get_args(hint)
    for each in hints:
        _find_classes(each, found)


def _find_used(value, used):
    kind = type(value)
    if isinstance(value, Enum):
        used.add(f"{kind.__name__}.{value.name}")
    elif isinstance(value, tuple | list):
        for each in value:
            _find_used(each, used)
    elif _is_stored(kind):
        for name, default in _defaults(kind).items():
            held = getattr(value, name)
            if _says_something(held, default):
                used.add(f"{kind.__name__}.{name}")
            _find_used(held, used)


def _says_something(value, default):
    if isinstance(value, np.ndarray):
        return np.nan_to_num(value).any()
    if isinstance(value, bool) and default is not None:
        return value != default
    return bool(value) and value != default
