"""Nested cross-validation of any model, and the result that it gives."""
