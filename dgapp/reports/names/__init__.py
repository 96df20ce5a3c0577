"""The names under which a study's groups, blocks, columns and measures are shown."""
