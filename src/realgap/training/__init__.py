"""Splits and sweeps: from a recipe to a run."""
