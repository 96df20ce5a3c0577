"""The numbers as CSV and JSON."""
