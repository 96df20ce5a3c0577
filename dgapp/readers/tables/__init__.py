"""Turn a sheet into a table that has one row for each participant."""
