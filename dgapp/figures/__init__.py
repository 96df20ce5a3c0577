"""A result as pyqtgraph figures."""
