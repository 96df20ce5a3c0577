"""Saving and opening."""
