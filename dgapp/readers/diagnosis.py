"""Diagnosis groups."""

import numpy as np

from dgapp.core.notice import InputError, Place, listing
from dgapp.core.sources import Participants
from dgapp.readers.cells import fold_label
from dgapp.readers.roster import Found, Labels, Roster

MAX_GROUPS = 30

# The order of groups that the user has not ordered: controls first, then by severity.
_STAGES = (
    "cn|hc|nc|nl|cu|control|controls|normal|healthy",
    "smc|scd",
    "emci",
    "mci",
    "lmci",
    "impaired|ad|dementia",
)
_STAGE = {name: stage for stage, names in enumerate(_STAGES) for name in names.split("|")}


def read_diagnosis(roster: Roster, found: Found, rename: dict[str, str]) -> Labels:
    new_names = {fold_label(old): new for old, new in rename.items()}
    labels = roster.gather_labels(found, lambda cell: new_names.get(fold_label(cell), cell))
    if len(labels.levels) > MAX_GROUPS:
        raise InputError(
            "too-many-groups",
            f"The diagnosis column has {len(labels.levels):,} different values, and at most "
            f"{MAX_GROUPS} groups are possible.",
            "Choose the column that holds each person's group, such as CN, MCI or AD.",
            found[0][1].place(),
        )
    order = sorted(labels.levels, key=lambda level: _STAGE.get(fold_label(level), len(_STAGES)))
    return _in_order(labels, order)


def choose_groups(labels: Labels, participants: Participants) -> Labels:
    """Keep the groups that the study lists, in its order."""
    if participants.groups is None:
        return labels
    known = {fold_label(level) for level in labels.levels}
    if unknown := [f"“{name}”" for name in participants.groups if fold_label(name) not in known]:
        raise InputError(
            "unknown-group",
            f"Nobody has the diagnosis {listing(unknown)}.",
            "List only groups that are in the diagnosis column.",
            Place(participants.files[0].path, column=participants.diagnosis),
            f"it has {listing(labels.levels)}",
        )
    return _in_order(labels, list({fold_label(g): g for g in participants.groups}.values()))


def _in_order(labels: Labels, order: list[str]) -> Labels:
    old = [fold_label(level) for level in labels.levels]
    values = np.full(len(labels.values), np.nan)
    for new, level in enumerate(order):
        values[labels.values == old.index(fold_label(level))] = new
    return Labels(values, order)
