"""Ways to run the parts of an analysis side by side."""
