"""The way to and from the STRING website: names to paste there, and the tables that it exports."""

import re
from collections.abc import Sequence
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


def protein_name(cohort: Cohort, row: Row) -> str:
    """Without its block's name or an Olink ID, which STRING would not know."""
    block = re.escape(cohort.blocks[row.places[0][0]].name)
    name = re.sub(rf"^{block}[ _.-]+|[ _.-]+{block}$| OID\d+$", "", row.label, flags=re.IGNORECASE)
    return name.replace("_", " ")


def match_proteins(network: Network, cohort: Cohort, rows: Sequence[Row]) -> dict[str, Row]:
    """Each protein's row. Where it was measured twice, the one that comes first."""
    by_name = {letters(protein_name(cohort, row)): row for row in reversed(rows)}
    names = [*((name, name) for name in network.proteins), *network.asked_as]
    return {protein: by_name[letters(name)] for protein, name in names if letters(name) in by_name}


def read_network(files: Sequence[Path], monitor: Monitor) -> Network:
    """The table of interactions and, if it is given too, STRING's mapping of the names."""
    edges: dict[tuple[str, ...], float] = {}
    asked_as: dict[str, str] = {}
    for file in files:
        sheet = open_sheet(file, None, monitor)
        first, second, scores = map(
            sheet.find, ("node1|preferrednamea", "node2|preferrednameb", "combinedscore|score")
        )
        if first and second and scores:
            values = np.nan_to_num(read_numbers(scores))
            values /= 1000 if values.max() > 1 else 1
            for *pair, value in zip(first.cells, second.cells, values.tolist(), strict=True):
                edges[*sorted(pair)] = value  # the long form lists each pair both ways
        elif (asked := sheet.find("queryitem")) and (found := sheet.find("preferredname")):
            asked_as |= zip(found.cells, asked.cells, strict=True)
        else:
            cause = "The file is not STRING's: it has no columns node1, node2 and combined_score."
            raise InputError("not-a-network", cause, _EXPORT, Place(file))
    if not edges:
        raise InputError("not-a-network", "No table of interactions was chosen.", _EXPORT)
    network = Network(tuple((a, b, v) for (a, b), v in edges.items()), tuple(asked_as.items()))
    if len(network.proteins) > MAX_PROTEINS:
        cause = f"The network has more than the {MAX_PROTEINS} proteins that dgapp draws."
        raise InputError("file-too-large", cause, "Ask STRING about fewer.", Place(files[0]))
    return network
