"""Checks on the seeds themselves: copies of one another, and a few that failed to train."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from realgap.stats.arrays import Floats, Ints

FEWEST_TO_SPLIT = 5
LEAST_FAILURE = 0.03


def distinct_seeds(scores: NDArray[Any], among: Ints) -> Ints:
    """The first of each set of seeds with identical scores. A copy is no new evidence."""
    glance = np.ascontiguousarray(scores[:, :: max(1, scores.shape[1] // 64)])
    alike = defaultdict(list)
    for seed in among:
        alike[glance[seed].tobytes()].append(seed)
    kept: list[int] = []
    for seeds in alike.values():
        firsts = {hash(scores[seed].tobytes()) if len(seeds) > 1 else 0: seed for seed in reversed(seeds)}
        kept.extend(firsts.values())
    return np.sort(kept)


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
