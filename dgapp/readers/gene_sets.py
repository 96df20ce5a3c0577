"""The user's own gene sets, in a GMT file."""

from pathlib import Path

from dgapp.core.notice import InputError, Place
from dgapp.genes.names import gene_names
from dgapp.genes.sets import GeneSet, parse_sets
from dgapp.readers.files import check_count, read_bytes
from dgapp.readers.text import decode

MAX_BYTES, MAX_SETS = 100_000_000, 100_000


def read_gene_sets(file: Path) -> list[GeneSet]:
    text, _ = decode(file, read_bytes(file, MAX_BYTES))
    lines = (text or "").splitlines()
    check_count(file, len(lines), MAX_SETS, "sets")
    sets = list(parse_sets(lines))
    genes = {gene for each in sets[:200] for gene in each.genes}
    if 2 * sum(bool(gene_names().approved(gene)) for gene in genes) <= len(genes):
        raise InputError(
            "not-gene-sets",
            "The file is not a GMT file of human gene symbols.",
            "Each line must have a set's name, a description and its genes, with tabs between "
            "them. Where a collection offers both, take the symbols and not the Entrez numbers.",
            Place(file),
        )
    return sets
