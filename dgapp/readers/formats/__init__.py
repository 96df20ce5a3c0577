"""Each kind of file, as a `Sheet`."""
