"""Applying a run's final model to another cohort."""
