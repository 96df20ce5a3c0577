"""Arrays in, weights out. Nothing here knows of files or folds."""
