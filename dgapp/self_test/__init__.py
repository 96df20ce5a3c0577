"""Checks that an installation reads, computes and writes what it should. The data are simulated."""
