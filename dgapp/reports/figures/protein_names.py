"""Name a result's measures as the STRING website knows them."""

import re
from collections.abc import Sequence

from dgapp.core.cohort import Cohort
from dgapp.core.network import Network
from dgapp.crossval.features import Row
from dgapp.readers.spelling import letters


def protein_names(cohort: Cohort, rows: Sequence[Row]) -> list[str]:
    """Return the rows' names without an Olink ID or a block's name, which STRING lacks.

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
    """Return each protein's row: the first, where several measure it, as Aβ40 and Aβ42 do APP."""
    proteins = {letters(name): name for name in network.proteins}
    proteins |= {letters(asked): protein for protein, asked in network.asked_as}
    named = zip(map(letters, protein_names(cohort, rows)), rows, strict=True)
    return {proteins[name]: row for name, row in reversed(list(named)) if name in proteins}
