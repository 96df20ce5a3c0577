"""Preparing the measures: steps that are learnt on training rows, stored and replayed."""
