"""Judgements of `Predictions`, as frozen results."""
