"""The comparison of a baseline and a candidate on the same rows."""
