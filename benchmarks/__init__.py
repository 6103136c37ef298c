"""Simulations and timings. Run them from the repository root with `make simulate` and `make bench`."""
