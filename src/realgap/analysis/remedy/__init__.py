"""Remedies: fitted on validation rows, and judged as candidates."""
