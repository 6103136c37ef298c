"""The seed pairs of a sweep. Asking for more keeps the earlier ones."""

import numpy as np

from realgap.checks import check_count
from realgap.limits import MOST
from realgap.runs.layout import Pair

_DRAWN_BELOW = 10_000
MOST_CROSSED = 100


def seed_pairs(n: int, *, crossed: bool = False) -> list[Pair]:
    """`n` independent pairs, or the `n` × `n` grid of them with each diagonal pair ahead of its row and column."""
    check_count("--seeds", n, 1, MOST_CROSSED if crossed else min(MOST["seeds"], _DRAWN_BELOW))
    shuffles, inits = _stream(2, n := int(n)), _stream(1, n)
    cells = [(k, k) for k in range(n)]
    if crossed:
        cells = [cell for k in range(n) for cell in ((k, k), *((k, j) for j in range(k)), *((j, k) for j in range(k)))]
    return [Pair(shuffles[row], inits[column]) for row, column in cells]


def _stream(state: int, n: int) -> list[int]:
    """The clinical paper's draws from 0 to 9999, less repeats: two trainings that share a seed are not independent."""
    rng, seen = np.random.RandomState(state), dict[int, None]()
    while len(seen) < n:
        seen[int(rng.randint(_DRAWN_BELOW))] = None
    return list(seen)
