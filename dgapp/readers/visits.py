"""Which rows belong to a visit."""

import re
from collections import Counter

from dgapp.core.sources import BASELINE
from dgapp.readers.cells import Column, fold_label, letters
from dgapp.readers.identifiers import natural_order
from dgapp.readers.sheet import Sheet

_CERTAIN = ("viscode2", "viscode", "visit(code|id|name|label|number|no)?|timepoint|redcapeventname")
_POSSIBLE = "ses(sion)?(id)?|time|event(id|name)?|wave"
_VISIT = re.compile(
    r"ses-\w+|baseline|screening|(week|month|year|day|visit|[mvwt])[ ._]?\d+", re.IGNORECASE
)
# In order of preference. ADNI takes its baseline MRI at screening.
_BASELINES = [
    re.compile(rf"(ses)?({names})(visit)?(arm\d)?")
    for names in (r"bl|baseline|(m|month|w|week|y|year|t|v|visit)?0+", "scmri", "sc|screening")
]


def visit_column(sheet: Sheet, expected: bool) -> Column | None:
    """A name such as "time" means a visit only where visits are `expected`, or its cells say so."""
    if certain := sheet.find(*_CERTAIN):
        return certain
    possible = sheet.find(_POSSIBLE)
    if possible and (expected or any(map(_VISIT.fullmatch, set(possible.cells)))):
        return possible
    return None


def baseline_rank(visit: str) -> int | None:
    plain = letters(visit)
    return next((rank for rank, form in enumerate(_BASELINES) if form.fullmatch(plain)), None)


def _plain(visit: str) -> str:
    """The same for m06 and ses-M006."""
    return re.sub(r"(?<![\d.])0+(?=\d)", "", fold_label(visit).removeprefix("ses-"))


def at_visit(column: Column, visit: str) -> list[bool]:
    """ "baseline" and "bl" both take in the screening visits."""
    distinct = set(column.cells)
    if fold_label(visit) in (BASELINE, "bl"):
        wanted = {cell for cell in distinct if baseline_rank(cell) is not None}
    else:
        wanted = {cell for cell in distinct if _plain(cell) == _plain(visit)}
    return [cell in wanted for cell in column.cells]


def visits_in(column: Column) -> list[str]:
    """The visits to choose from, baseline first."""
    spelling = {_plain(cell): cell for cell, _ in reversed(Counter(column.cells).most_common())}
    later = [cell for cell in spelling.values() if cell and baseline_rank(cell) is None]
    baseline = any(baseline_rank(cell) is not None for cell in spelling.values())
    return [BASELINE] * baseline + sorted(later, key=natural_order)
