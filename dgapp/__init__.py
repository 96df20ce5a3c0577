"""Diagnosis-guided analysis of brain measures, genes and proteins."""

__version__ = "0.1.0"
