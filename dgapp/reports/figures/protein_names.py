"""Name a result's measures as the STRING website knows them: by their genes."""

from collections.abc import Sequence

from dgapp.core.cohort import Cohort
from dgapp.core.network import Network
from dgapp.crossval.features import Row
from dgapp.genes.mapping import genes_of, spellings
from dgapp.readers.spelling import letters


def gene_symbols(cohort: Cohort, rows: Sequence[Row]) -> list[str]:
    """Return each row's gene, or an empty string."""
    return [genes_of(cohort.blocks[b])[j].symbol for b, j in (row.places[0] for row in rows)]


def match_proteins(network: Network, cohort: Cohort, rows: Sequence[Row]) -> dict[str, Row]:
    """Return each protein's row: the first, where several measure it, as Aβ40 and Aβ42 do APP.

    STRING may also have been asked by the measures' own names.
    """
    proteins = {letters(name): name for name in network.proteins}
    proteins |= {letters(asked): protein for protein, asked in network.asked_as}
    found: dict[str, Row] = {}
    for row, gene in zip(rows, gene_symbols(cohort, rows), strict=True):
        names = gene, *spellings(row.label, cohort.blocks[row.places[0][0]].name)
        for name in [name for name in map(letters, names) if name in proteins][:1]:
            found.setdefault(proteins[name], row)
    return found
