"""The thresholds at which each group's curves may be shown: no step between two of them holds a handful of rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from realgap.analysis.disclosure import SMALL_COUNT
from realgap.analysis.disclosure.counts import ROWS, Counts
from realgap.stats.arrays import Bools, Floats, Ints


def shown_cuts(counts: Counts, between: Floats, first: Sequence[int], *, pooled: bool) -> Bools:
    """Groups × thresholds. `between` is versions × groups × steps: the rows from each threshold to the next.

    The thresholds numbered in `first` are tried before the others. `pooled` is whether gaps against all other
    groups are shown, which give the whole set's curve away as a second attribute does.
    """
    below = np.pad(between.cumsum(axis=2), [(0, 0), (0, 0), (1, 0)])
    least, groups = max(counts.min_size, SMALL_COUNT), np.array(list(counts.groups.values()))
    n_cuts = between.shape[2] - 1
    shown = np.zeros((len(groups), n_cuts + 2), bool)
    shown[:, [0, -1]] = True  # no rows, and all of them
    for cut in dict.fromkeys([*(number + 1 for number in first), *range(1, n_cuts + 1)]):
        apart = abs(below - below[..., [cut]])
        thin = ((apart > 1e-6) & (apart < least - 1e-6)).any(axis=0)
        shown[:, cut] = ~(thin & shown).any(axis=1) & ~counts.withheld[groups]

    by_set = np.ones((len(counts.values), n_cuts), bool)
    by_set[groups] = shown[:, 1:-1]
    sums = list(_sums(counts, groups, pooled))
    while sum(_hide_a_second(by_set, members) for members in sums):
        pass
    return np.asarray(by_set[groups])


def _sums(counts: Counts, groups: Ints, pooled: bool) -> Iterator[Ints]:
    """Sets of groups in which any one follows from the others, smallest first: the parts of the whole or of a group."""
    divisions = [division for division in counts.sets.T if np.isin(division, groups).all()]
    for division in divisions if pooled or len(divisions) > 1 else ():
        totals = [np.unique(division)]
        for other in (each for each in divisions if each is not division):
            part, holder = np.unique([division, other], axis=1)
            divided = holder[np.bincount(part)[part] > 1]
            totals += [np.append(part[holder == each], each) for each in np.setdiff1d(holder, divided)]
        yield from (members[counts.values[members, ROWS].argsort(kind="stable")] for members in totals)


def _hide_a_second(shown: Bools, members: Ints) -> int:
    """Where only one of these is hidden, hide the smallest other. Gives how often that was so."""
    alone = np.flatnonzero(((~shown[members]).sum(axis=0) == 1) & (len(members) > 1))
    shown[members[shown[members][:, alone].argmax(axis=0)], alone] = False
    return len(alone)
