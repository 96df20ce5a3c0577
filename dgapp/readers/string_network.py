"""The tables of protein interactions that the STRING website exports."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dgapp.core.monitor import Monitor
from dgapp.core.network import Network
from dgapp.core.notice import InputError, Place
from dgapp.readers.formats.catalogue import open_sheet
from dgapp.readers.sheets.numbers import read_numbers

MAX_PROTEINS = 100
_EXPORT = "On STRING's Exports tab, download the network “as short tabular text output”."


def read_network(files: Sequence[Path], monitor: Monitor) -> Network:
    """Read the table of interactions and, if it is given too, STRING's mapping of names."""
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
