"""Brain regions: their names and their geometry."""
