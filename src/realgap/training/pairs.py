"""As benchmarks/ imports it."""

from realgap.training.seeds import seed_pairs

__all__ = ["seed_pairs"]
