"""Rules that say which rows are flagged."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rule = Callable[[NDArray[Any], NDArray[np.integer[Any]]], NDArray[np.bool_]]
"""From some seeds' scores, and those seeds' numbers, to their flags: seeds × rows."""
Cut = float | NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class Threshold:
    """Flags the scores at or above one cut, or each seed's own."""

    cut: Cut

    def __call__(
        self, scores: NDArray[Any], seeds: NDArray[np.integer[Any]] | slice = slice(None)
    ) -> NDArray[np.bool_]:
        cuts = np.asarray(self.cut)
        with np.errstate(over="ignore"):  # compared in the scores' precision, a float32 0.7 reaches 0.7
            cuts = cuts.astype(scores.dtype if scores.dtype.kind == "f" else np.float64)
        return scores >= (cuts[seeds, None] if cuts.ndim else cuts)


@dataclass(frozen=True, eq=False)
class TopShare(Threshold):
    """A threshold that was set to flag a share of these very rows, and so is as uncertain as they are."""

    near: Rule
    """The rows around the cut, which another sample would have put on its other side."""


def recorded(decisions: NDArray[np.bool_]) -> Rule:
    """Flags the rows that were flagged in fact, whatever their scores."""
    return lambda _, seeds: decisions[seeds]


def predicted(number: int) -> Rule:
    """Flags the rows that are put in this class."""
    return lambda classes, _: np.asarray(classes == number)


def between(low: Cut, high: Cut) -> Rule:
    return lambda scores, seeds: Threshold(low)(scores, seeds) & ~Threshold(high)(scores, seeds)


def opposite(rule: Rule) -> Rule:
    return lambda scores, seeds: ~rule(scores, seeds)
