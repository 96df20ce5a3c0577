"""Genes: which one a measure is of, and the sets of the Gene Ontology."""
