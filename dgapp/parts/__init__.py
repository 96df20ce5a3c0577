"""Paragraphs, tables and charts, described without Qt, so that an idea can say how it is shown."""
