"""Statistics on arrays: partial correlations, permutation tests and ROC curves."""
