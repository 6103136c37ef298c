"""The thresholds at which each group's curves may be shown: no step between two of them holds a handful of rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from realgap.analysis.disclosure import SMALL_COUNT
from realgap.analysis.disclosure.counts import ROWS, Counts
from realgap.stats.arrays import Bools, Floats, Ints


def shown_cuts(counts: Counts, below: Floats, n_cuts: int, first: Sequence[int], *, pooled: bool) -> Bools:
    """Groups × thresholds. `below` is versions × groups × thresholds: the rows that score under each.

    Only the first `n_cuts` may be hidden, and those numbered in `first` are tried before the others. `pooled` is
    whether gaps against all other groups are shown, which give the whole set's curve away as a second attribute does.
    """
    least, groups = max(counts.min_size, SMALL_COUNT), np.array(list(counts.groups.values()))
    shown = np.tile(np.arange(below.shape[2]) >= n_cuts, (len(groups), 1))
    for cut in dict.fromkeys([*first, *range(n_cuts)]):
        apart = abs(below - below[..., [cut]])
        thin = ((apart > 1e-6) & (apart < least - 1e-6)).any(axis=0)
        shown[:, cut] = ~(thin & shown).any(axis=1) & ~counts.withheld[groups]

    by_set = np.ones((len(counts.values), n_cuts), bool)
    by_set[groups] = shown[:, :n_cuts]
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
