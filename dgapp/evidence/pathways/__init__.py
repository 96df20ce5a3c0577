"""Which pathways the findings belong to."""
