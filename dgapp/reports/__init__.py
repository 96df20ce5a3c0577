"""A cohort or a result in words, tables and files."""
