"""The least or the greatest true value among several, whichever of them has it.

The least of G estimates is too low by luck, and its own interval follows it down. The least true value is above a
bound only if all G are, so its lower limit is the least of the lower limits, with no correction (an
intersection-union test: Berger 1982, Technometrics 24:295). It is below a bound if any one is, so its upper limit is
the least of the upper limits at a G-th of the tail (Bonferroni). Neither needs the estimates to be independent.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.intervals import Direction, Uncertain


@dataclass(frozen=True)
class Extremes:
    """An entry for each set of values. Undefined values take no part, and a set with no others is NaN."""

    index: Ints
    """Which of all the values is the most extreme as seen, or -1."""
    value: Floats
    low: Floats
    high: Floats
    """The limits are for the most extreme true value, which may be another's."""
    could_be: Bools
    """For each of all the values: whether it may be the most extreme of its set. The true one is among these."""


def extremes(
    values: Uncertain, greatest: Direction | bool, confidence_level: float, sets: Ints | None = None
) -> Extremes:
    """The least of a row of values, or the `greatest`.

    `sets` numbers, from 0, the set that each value belongs to; by default there is one. `greatest` is one flag, or
    one for each value, the same throughout a set.
    """
    sets = np.zeros(len(values.value), int) if sets is None else sets
    outward, defined = np.broadcast_to(greatest, sets.shape), ~np.isnan(values.value)
    n_sets = sets.max(initial=-1) + 1
    tail, n_values = (1 - confidence_level) / 2, np.bincount(sets, defined, n_sets).clip(1)[sets]
    sign = np.where(outward, -1.0, 1.0)

    def limit(tails: Floats, upward: Bools) -> Floats:
        margin = values.margin(-special.ndtri(tails), upward)
        return np.asarray(sign * (values.value + np.where(upward, margin, -margin)).clip(*values.bounds))

    def least(signed: Floats) -> Floats:
        found = np.full(n_sets, np.nan)
        np.fmin.at(found, sets, signed)
        return found

    seen, outer = sign * values.value, limit(np.full(sets.shape, tail), outward)
    value, furthest, nearest = least(seen), least(outer), least(limit(tail / n_values, ~outward))
    index, set_sign = np.full(n_sets, -1), np.ones(n_sets)
    (leaders,) = np.nonzero(seen <= value[sets] + 1e-12)
    found, first = np.unique(sets[leaders], return_index=True)
    index[found], set_sign[sets] = leaders[first], sign
    low, high = np.sort(set_sign * [furthest, nearest], axis=0)
    return Extremes(index, set_sign * value, low, high, outer <= nearest[sets])


def furthest(values: Uncertain, ideal: Floats, confidence_level: float, sets: Ints) -> Extremes:
    """The value that lies furthest from its set's `ideal`, on either side. The interval spans both if either may."""
    least, greatest = (extremes(values, side, confidence_level, sets) for side in (False, True))
    at_least = np.maximum(np.maximum(ideal - least.high, greatest.low - ideal), 0)
    below, above = ideal - at_least, ideal + at_least
    is_low, (own_low, own_high) = ideal - least.value >= greatest.value - ideal, values.interval(confidence_level)
    return Extremes(
        index=np.where(is_low, least.index, greatest.index),
        value=np.where(is_low, least.value, greatest.value),
        low=np.where(least.low <= below, least.low, above),
        high=np.where(greatest.high >= above, greatest.high, below),
        could_be=(own_low <= below[sets]) | (own_high >= above[sets]),
    )
