"""Fairness audits that say whether a gap between groups is real."""
