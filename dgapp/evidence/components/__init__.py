"""The second and later components of a canonical method."""
