"""Files in, a checked cohort out."""
