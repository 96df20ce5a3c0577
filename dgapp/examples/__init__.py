"""The example studies on the start page."""
