"""As benchmarks/ imports it."""

from realgap.training.tabular.svc import *  # noqa: F403
