"""The report: one description, and a writer for each kind of file."""
