"""A package, so that other processes find these helpers ahead of any installed `tests`."""
