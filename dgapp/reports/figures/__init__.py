"""Figures that every method has, with their titles, for the window and the report."""
