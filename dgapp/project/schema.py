"""Records to JSON and back. Each carries the tag of its kind, and never the name of its class."""

import json
import math
from collections.abc import Callable
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from dgapp.analyses import parse_analysis, plain_keys
from dgapp.core.monitor import cancellable
from dgapp.core.records import RECORDS
from dgapp.core.settings import Analysis
from dgapp.crossval.model import Model
from dgapp.models.catalogue import MODELS
from dgapp.study import Study

_KIND = "$kind"
_LONG = 100  # items in a list


def encode(value: Any, store: Callable[[np.ndarray], str], relative: Callable[[Path], str]) -> str:
    """Return JSON. `store` keeps an array elsewhere, and returns its name."""
    tags = {cls: kind for kind, cls in RECORDS.items()}

    def plain(value: Any) -> Any:
        match value:
            case float() if not math.isfinite(value):
                return {"$number": str(value)}  # JSON has no such numbers
            case np.generic():
                return value.item()
            case None | str() | int() | float():
                return value
            case tuple() | list() if len(value) > _LONG:
                # Left until it is written, or json would hold up other threads in one long call.
                return map(plain, cancellable(value))
            case tuple() | list():
                return [plain(each) for each in value]
            case dict():
                return {key: plain(each) for key, each in value.items()}
            case np.ndarray():
                return {"$array": store(value)}
            case Path():
                return {"$file": relative(value)}
            case Model():
                return {"$method": value.key}
            case Analysis():
                return {"$analysis": plain(plain_keys(value))}
            case Study():
                return {"$study": plain(value.model_dump(by_alias=True))}
        own = {field.name: plain(getattr(value, field.name)) for field in fields(value)}
        return {_KIND: tags[type(value)], **own}

    return json.dumps(plain(value), allow_nan=False, default=list)


def decode(value: Any, array: Callable[[str], np.ndarray], path: Callable[[str], Path]) -> Any:
    """Return what was encoded, from its parsed JSON. Each record's fields are checked."""
    readers: dict[str, Callable[[Any], Any]] = {
        "$number": float,
        "$array": array,
        "$file": path,
        "$method": MODELS.__getitem__,
        "$analysis": parse_analysis,
        "$study": Study.model_validate,
    }

    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return [restored(each) for each in value]
        if not isinstance(value, dict):
            return value
        keys = {key: restored(each) for key, each in value.items()}
        if _KIND in keys:
            return _adapter(keys.pop(_KIND)).validate_python(keys)
        tag = next(iter(keys), None)
        return readers[tag](keys[tag]) if len(keys) == 1 and tag in readers else keys

    return restored(value)


@cache
def _adapter(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(RECORDS[kind])
