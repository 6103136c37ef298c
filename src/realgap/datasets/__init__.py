"""Data sources, each turned into a plain table."""
