"""Checks on the seeds themselves: copies of one another, and a few that failed to train."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from realgap.stats.arrays import Floats, Ints

FEWEST_TO_SPLIT = 5
LEAST_FAILURE = 0.03


def first_alike(scores: NDArray[Any], among: Ints) -> Ints:
    """For each of these seeds, the first that has the same scores."""
    glance = np.ascontiguousarray(scores[:, :: max(1, scores.shape[1] // 64)])
    keys = [glance[seed].tobytes() for seed in among]
    times = Counter(keys)
    firsts: dict[tuple[bytes, int], int] = {}
    alike = []
    for seed, key in zip(among, keys, strict=True):
        alike.append(firsts.setdefault((key, hash(scores[seed].tobytes()) if times[key] > 1 else 0), seed))
    return np.array(alike)


def count_distinct(scores: NDArray[Any], among: Ints) -> int:
    """How many different sets of scores these seeds have."""
    return len(set(first_alike(scores, among)))


def failed_seeds(values: Floats, n_looks: int = 1) -> Ints:
    """The seeds, fewer than half, whose values lie in a cluster far below the rest.

    The step down to them is at least `LEAST_FAILURE`, and too large for normal seeds in any of
    `n_looks` such checks.
    """
    n = len(values)
    if n < FEWEST_TO_SPLIT or np.isnan(values).any():
        return np.empty(0, int)
    order = np.argsort(values)
    steps = np.diff(values[order])[: (n - 1) // 2]
    n_failed = int(steps.argmax()) + 1
    rest = values[order[n_failed:]]
    student = -special.stdtrit(len(rest) - 1, 0.005 / (n * n_looks))
    far = rest.mean() - values[order[n_failed - 1]] > student * rest.std(ddof=1) * np.sqrt(1 + 1 / len(rest))
    return np.sort(order[:n_failed]) if far and steps.max() >= LEAST_FAILURE else np.empty(0, int)
