"""The tools that run a user's own commands and job files."""
