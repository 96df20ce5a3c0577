"""The import wizard. It only edits a `Study`."""
