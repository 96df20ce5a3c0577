"""Models that link the blocks of one side with those of the other: DSCCA and its baselines."""
