"""Diagnosis-guided analysis of brain measures, genes and proteins."""

from importlib.metadata import version

__version__ = version("dgapp")
