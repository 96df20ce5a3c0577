"""Tables that every method has."""
