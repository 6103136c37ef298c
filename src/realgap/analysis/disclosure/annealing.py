"""Controlled tabular adjustment by simulated annealing: change some counts of a table, and as few others as can be.

The table's cells are strata × patterns. Each cell adds to several counts, which are sets × kinds.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Floats, Ints
from realgap.stats.compiled import compiled

COUNT = np.dtype([(name, float) for name in ("reward", "distance", "taken", "least", "most", "price", "tilt", "reach")])
"""What is asked of one count's change. Each row of it up to `distance` earns `reward`, less so near `taken`. It must
lie from `least` to `most`. Any change costs `price` and a large one more, and each row of rise up to
`reach` costs `tilt`."""
EFFECT = np.dtype([("kind", np.int64), ("amount", float)])
"""What one row adds to one kind's count."""

_PRICE_OF_A_ROW = 0.1
"""Without it, moves that cancel in every count would pile up."""
_HOTTEST, _COLDEST = 4.0, 0.04
_STRICTNESS = 1_000.0
"""What each row outside a count's range costs at the end. At first it is little, so that counts can change sides."""


@compiled
def _cost(count: Any, change: float, strictness: float) -> float:
    size = abs(change)
    outside = max(count.least - change, change - count.most, 0.0)
    cost = count.tilt * min(max(change, -count.reach), count.reach) + strictness * outside
    if count.reward > 0:
        gain = min(size, count.distance) + min(abs(change - count.taken), count.distance)
        cost -= count.reward * gain / (2 * min(count.distance, 1.0))
    if size > 1e-6:  # two rows cost no more than one, so that the real count is not always the middle one
        cost += count.price * (1 + max(size - max(count.distance, 2.0), 0.0) / 2)
    return float(cost)


@compiled
def _shift(
    sets: Ints, effect: NDArray[Any], rows: int, counts: NDArray[Any], changes: Floats, strictness: float
) -> float:
    """Add rows with this effect to these sets, and give the rise in cost."""
    rise = 0.0
    for number in sets:
        for each in effect[: len(effect) if number >= 0 else 0]:
            count, before = counts[number, each.kind], changes[number, each.kind]
            changes[number, each.kind] = after = before + rows * each.amount
            rise += _cost(count, after, strictness) - _cost(count, before, strictness)
    return rise


def sparse(effect: Floats) -> tuple[NDArray[Any], Ints]:
    """The `EFFECT`s of all patterns in a row, and where each pattern's begin. A row is of few of the kinds."""
    pattern, kind = np.nonzero(effect)
    effects = np.empty(len(kind), EFFECT)
    effects["kind"], effects["amount"] = kind, effect[pattern, kind]
    return effects, pattern.searchsorted(np.arange(len(effect) + 1))


@compiled
def anneal(
    sets: Ints,
    effects: NDArray[Any],
    starts: Ints,
    rows: Ints,
    counts: NDArray[Any],
    n_steps: int,
    rng: np.random.Generator,
    moves: Ints,
    changes: Floats,
) -> None:
    """Improve `moves`, the rows added to each cell, and keep the counts' `changes` in step with it.

    `sets` are each stratum's, with -1 for none, `effects` and `starts` come from `sparse`, and `rows`
    is what each cell holds.
    """
    n_strata, n_patterns = rows.shape
    for step in range(n_steps):
        temperature = _HOTTEST * (_COLDEST / _HOTTEST) ** (step / n_steps)
        strictness = _HOTTEST + _STRICTNESS * (step / n_steps) ** 4
        a, b = int(rng.random() * n_strata), int(rng.random() * n_strata)
        p, q = int(rng.random() * n_patterns), int(rng.random() * n_patterns)
        size, shape = (-2, -1, -1, 1, 1, 2)[int(6 * rng.random())], int(4 * rng.random())
        # One cell, or with its opposite in the same stratum, in another, or in both: those keep the margins.
        strata, patterns = (a, a, b, b), (p, q, p, q)
        added = size, -size * (shape & 1), -size * (shape >> 1), size * (shape == 3)
        rise, bearable = 0.0, -temperature * np.log(1 - rng.random())
        for cell in range(4):
            before = moves[strata[cell], patterns[cell]]
            moves[strata[cell], patterns[cell]] += added[cell]
            rise += _PRICE_OF_A_ROW * (abs(before + added[cell]) - abs(before))
        is_possible = True
        for cell in range(4):
            is_possible &= rows[strata[cell], patterns[cell]] + moves[strata[cell], patterns[cell]] >= 0
        for sign in (1, -1):  # the second time, to take it back
            for cell in range(4):
                if added[cell] and is_possible:
                    effect = effects[starts[patterns[cell]] : starts[patterns[cell] + 1]]
                    rise += _shift(sets[strata[cell]], effect, sign * added[cell], counts, changes, strictness)
                if sign < 0:
                    moves[strata[cell], patterns[cell]] -= added[cell]
            if is_possible and rise <= bearable:
                break
