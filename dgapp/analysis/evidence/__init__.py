"""Further evidence on a result: each module answers one of a reviewer's questions."""
