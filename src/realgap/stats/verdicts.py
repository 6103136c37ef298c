"""From intervals and p-values to verdicts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.intervals import ALPHA, Gaps

WIDEST_TOLERANCE = 0.05


@dataclass(frozen=True)
class Judgement:
    low: Floats
    high: Floats
    p_value: Floats
    p_adjusted: Floats
    tolerance: Floats
    verdict: NDArray[np.str_]
    n_tests: int


def judge(gaps: Gaps, is_rate: Bools, test: Ints, tolerance: float | None = None) -> Judgement:
    """Judge a family of gaps. Those with the same `test` number are mirror images, and count once."""
    (low, high), p_value = gaps.interval(), gaps.p_value()
    p_adjusted, n_tests = holm(p_value, test)
    delta = tolerances(gaps, is_rate, tolerance)
    equivalent = (low > -delta) & (high < delta)
    verdict = np.where(equivalent, "equivalent", np.where(p_adjusted < ALPHA, "gap", "inconclusive"))
    return Judgement(low, high, p_value, p_adjusted, delta, verdict, n_tests)


def tolerances(gaps: Gaps, is_rate: Bools, given: float | None) -> Floats:
    """By default 0.05, and less for rates near 0 or 1, so that 1% against 4% never reads as equivalent."""
    if given is not None:
        return np.full(gaps.a.shape, float(given))
    room = np.maximum(np.minimum(gaps.a, 1 - gaps.a), np.minimum(gaps.b, 1 - gaps.b))
    return np.where(is_rate, np.minimum(WIDEST_TOLERANCE, room / 5), WIDEST_TOLERANCE)


def holm(p_values: Floats, test: Ints) -> tuple[Floats, int]:
    """Holm's adjusted p-values and the family's size. Entries with the same `test` count once."""
    _, first, inverse = np.unique(test, return_index=True, return_inverse=True)
    distinct = p_values[first]
    order = np.argsort(distinct)
    adjusted = np.empty_like(distinct)
    adjusted[order] = np.maximum.accumulate(distinct[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted[inverse], 1), len(first)
