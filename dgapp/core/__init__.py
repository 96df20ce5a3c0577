"""The frozen types that every other package shares."""
