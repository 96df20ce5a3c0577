"""Models that predict a target from blocks of measures: DGMM and its baselines."""
