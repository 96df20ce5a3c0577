"""The typed columns that every file is read into, and how numbers, dates and IDs are understood."""
