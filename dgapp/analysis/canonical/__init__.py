"""DSCCA and its baselines: link the blocks of one side with those of the other."""
