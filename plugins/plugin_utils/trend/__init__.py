"""Follows metrics over many runs, in the order of time."""
