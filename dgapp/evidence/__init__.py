"""Further evidence on a result. `catalogue` lists the kinds, and each has a file."""
