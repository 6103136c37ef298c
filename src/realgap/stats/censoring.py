"""Censored outcomes at a horizon, by inverse probability of censoring weights (Robins and Rotnitzky 1992).

A row whose outcome is known stands in for those of its group that were lost earlier. The chance of not being lost is
Kaplan and Meier's, with events before losses at tied times, so a group's weighted share of events is exactly 1 minus
its Kaplan-Meier survival (Satten and Datta 2001, The American Statistician 55:207), or with competing events Aalen and
Johansen's incidence. The intervals take the weights as given, which errs wide.
"""

import numpy as np

from realgap.stats.arrays import Bools, Floats, Ints, divide
from realgap.stats.sample import Sample, rows_by_code


def censoring_weights(sample: Sample, group: Ints) -> Floats:
    """For each row, from its own group alone."""
    assert sample.follow_up is not None
    (time, is_lost), weights = sample.follow_up, np.zeros(len(group))
    for rows in filter(len, rows_by_code(group, int(group.max()) + 1)):
        weights[rows] = _weights(time[rows], is_lost[rows], sample.relative_weight[rows])
    return weights


def _weights(time: Floats, is_lost: Bools, weight: Floats) -> Floats:
    """All are 0 if the last rows were lost, as nothing is then known of the time up to the horizon."""
    step = np.unique_inverse(time).inverse_indices
    leaving, lost = np.bincount(step, weight), np.bincount(step, weight * is_lost)
    later = np.append(leaving[:0:-1].cumsum()[::-1], 0)
    staying = divide(later, later + lost, 1)
    if not staying.all():
        return np.zeros(len(time))
    return np.asarray(~is_lost / np.append(1, staying[:-1]).cumprod()[step])
