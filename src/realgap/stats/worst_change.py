"""The change in the worst of several true values, which may be another group's before and after.

Take the worst to be the least. The change is the new value of the group that is truly worst now, less the least old
value. So it is at least that group's own change, which the pairing of rows makes precise, and at least its new value
less any upper limit for the least old value. The second is what rules out a group that has fallen but is far from the
worst. Only one group is truly worst, so the least of these bounds over all groups needs no correction for their number.
The upper limit is the mirror image. No estimates need be independent.
"""

from dataclasses import dataclass

import numpy as np

from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.extremes import Extremes, extremes
from realgap.stats.intervals import Uncertain

_FOR_PAIRING = 0.8
"""The share of each tail that goes to a group's own change. The two levels split the rest."""


@dataclass(frozen=True)
class WorstChange:
    """An entry for each set of groups."""

    old: Extremes
    new: Extremes
    low: Floats
    high: Floats

    @property
    def value(self) -> Floats:
        return self.new.value - self.old.value


def worst_change(
    old: Uncertain, new: Uncertain, change: Uncertain, greatest: Bools, confidence_level: float, sets: Ints
) -> WorstChange:
    """From each group's two values and their paired change. `greatest` and `sets` are as for `extremes`.

    A group without a value could have any, and the limits allow for that.
    """
    alpha = 1 - confidence_level
    of_levels = 1 - alpha * (1 - _FOR_PAIRING) / 2
    before, after = (extremes(each, greatest, of_levels, sets) for each in (old, new))

    def upright(low: Floats, high: Floats) -> Floats:
        """Limits with the worst at the bottom."""
        return np.where(greatest, [-high, -low], [low, high])

    def limits(values: Uncertain, level: float) -> Floats:
        return upright(*np.where(np.isnan(values.value), values.bounds, values.interval(level)))

    paired_low, paired_high = limits(change, 1 - alpha * _FOR_PAIRING)
    (old_low, _), (new_low, _) = limits(old, of_levels), limits(new, of_levels)
    (_, old_worst_high), (_, new_worst_high) = (upright(each.low[sets], each.high[sets]) for each in (before, after))
    if_worst_now = np.maximum(paired_low, new_low - old_worst_high)
    if_worst_before = np.minimum(paired_high, new_worst_high - old_low)

    low, high = np.full((2, len(before.value)), np.nan)
    np.fmin.at(low, sets, if_worst_now)
    np.fmax.at(high, sets, if_worst_before)
    turned = np.bincount(sets, greatest, len(low)) > 0
    return WorstChange(before, after, np.where(turned, -high, low), np.where(turned, -low, high))
