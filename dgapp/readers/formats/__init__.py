"""The kinds of table file. Each has a module here that reads it into a `Sheet`."""
