"""The way to and from the STRING website: names to paste there, and the tables that it exports."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dgapp.core.cohort import Cohort
from dgapp.core.features import Row
from dgapp.core.monitor import Monitor
from dgapp.core.network import Network
from dgapp.core.notice import InputError, Place
from dgapp.readers.cells import letters
from dgapp.readers.formats.opening import open_sheet
from dgapp.readers.numbers import read_numbers

MAX_PROTEINS = 100
_EXPORT = "On STRING's Exports tab, download the network “as short tabular text output”."


def protein_names(cohort: Cohort, rows: Sequence[Row]) -> list[str]:
    """Without an Olink ID or a block's name, which STRING would not know.

    The block's name goes only if most of its columns carry it: GM-CSF is a protein in CSF.
    """
    affixes = []
    for block in cohort.blocks:
        name, labels = re.escape(block.name), [feature.label for feature in block.features]
        common = [
            affix
            for affix in (rf"(?i:^{name}[ _.-]+)", rf"(?i:[ _.-]+{name}$)")
            if 2 * sum(bool(re.search(affix, label)) for label in labels) > max(len(labels), 6)
        ]
        affixes.append("|".join([*common, r" OID\d+$"]))
    return [re.sub(affixes[row.places[0][0]], "", row.label).replace("_", " ") for row in rows]


def match_proteins(network: Network, cohort: Cohort, rows: Sequence[Row]) -> dict[str, Row]:
    """Each protein's row. Where several measure it, as Aβ40 and Aβ42 do APP, the first."""
    proteins = {letters(name): name for name in network.proteins}
    proteins |= {letters(asked): protein for protein, asked in network.asked_as}
    named = zip(map(letters, protein_names(cohort, rows)), rows, strict=True)
    return {proteins[name]: row for name, row in reversed(list(named)) if name in proteins}


def read_network(files: Sequence[Path], monitor: Monitor) -> Network:
    """The table of interactions and, if it is given too, STRING's mapping of the names."""
    edges: dict[tuple[str, ...], float] = {}
    asked_as: list[tuple[str, str]] = []
    for file in files:
        try:
            sheet = open_sheet(file, None, monitor)
        except InputError as error:
            raise InputError.of(replace(error.notice, remedy=_EXPORT)) from None
        first, second, scores = map(
            sheet.find, ("node1|preferrednamea", "node2|preferrednameb", "combinedscore|score")
        )
        if first and second and scores:
            values = np.nan_to_num(read_numbers(scores))
            values /= 1000 if values.max() > 1 else 1
            for *pair, value in zip(first.cells, second.cells, values.tolist(), strict=True):
                edges[*sorted(pair)] = value  # the long form lists each pair both ways
        elif (asked := sheet.find("queryitem")) and (found := sheet.find("preferredname")):
            asked_as += zip(found.cells, asked.cells, strict=True)
        else:
            cause = "The file is not STRING's: it has no columns node1, node2 and combined_score."
            raise InputError("not-a-network", cause, _EXPORT, Place(file))
    if not edges:
        raise InputError("not-a-network", "No table of interactions was chosen.", _EXPORT)
    network = Network(tuple((a, b, v) for (a, b), v in edges.items()), tuple(asked_as))
    if len(network.proteins) > MAX_PROTEINS:
        cause = f"The network has more than the {MAX_PROTEINS} proteins that dgapp draws."
        raise InputError("file-too-large", cause, "Ask STRING about fewer.", Place(files[0]))
    return network
