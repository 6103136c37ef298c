"""Rules that say which rows are flagged."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rule = Callable[[NDArray[Any], NDArray[np.integer[Any]]], NDArray[np.bool_]]
"""From some seeds' scores, and those seeds' numbers, to their flags: seeds × rows."""


@dataclass(frozen=True, eq=False)
class Threshold:
    """Flags the scores at or above one cut, or each seed's own."""

    cut: float | NDArray[np.floating[Any]]

    def __call__(
        self, scores: NDArray[Any], seeds: NDArray[np.integer[Any]] | slice = slice(None)
    ) -> NDArray[np.bool_]:
        cuts = np.asarray(self.cut)
        with np.errstate(over="ignore"):  # compared in the scores' precision, a float32 0.7 reaches 0.7
            cuts = cuts.astype(scores.dtype if scores.dtype.kind == "f" else np.float64)
        return scores >= (cuts[seeds, None] if cuts.ndim else cuts)


def recorded(decisions: NDArray[np.bool_]) -> Rule:
    """Flags the rows that were flagged in fact, whatever their scores."""
    return lambda _, seeds: decisions[seeds]


def between(low: float, high: float) -> Rule:
    return lambda scores, _: Threshold(low)(scores) & ~Threshold(high)(scores)


def opposite(rule: Rule) -> Rule:
    return lambda scores, seeds: ~rule(scores, seeds)
