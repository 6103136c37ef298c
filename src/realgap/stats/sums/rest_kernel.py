"""The inner loop of `rest`, compiled: each row's concordant pairs once one group has left the ranking."""

from typing import NamedTuple

import numpy as np

from realgap.stats.arrays import Floats, Ints
from realgap.stats.compiled import compiled, vectorised
from realgap.stats.sums.kernel import add_square


class Ranking(NamedTuple):
    """The pooled rows of all known groups, with those of a cluster together, as each seed ranks them."""

    place: Ints
    """Seeds × rows. A positive's is its score's rank, and a negative's is counted from the top and lies after all
    those. So each row beats the other label's rows whose mirrored place, in the same half, comes before its own."""
    beaten: Floats
    """Seeds × rows: the weight of those rows."""
    weight: Floats
    positive: Floats
    """1 or 0."""
    cluster: Ints
    cluster_weights: Floats
    """The weight of each cluster's positives and of its negatives."""


class LeftOut(NamedTuple):
    """Sums over the rest's clusters of the weight of concordant pairs: of all their rows, and of their positives."""

    totals: Floats
    """Each seed's, of all rows."""
    means: Floats
    """2 × 4: the two means over seeds, times themselves and the cluster's weight of positives and of negatives."""
    squares: Floats
    """2 × 2: the same with themselves for each seed, added up."""
    with_own: Floats
    """The first mean, times the four terms of the own rows in the cluster."""
    with_own_by_seed: Floats
    """The first two of those for each seed, added up."""


@vectorised
def leave_out(ranking: Ranking, own: Ints, step_at: Ints) -> LeftOut:
    """Once the `own` rows have left."""
    (n_seeds, n_rows), cluster, by_label = ranking.place.shape, ranking.cluster, ranking.cluster_weights
    own_weight, is_negative = ranking.weight[own], ranking.place[0][own] // n_rows
    weight, positive, n_clusters = ranking.weight.copy(), ranking.positive, by_label.shape[1]
    weight[own] = 0
    pairs, of_positives = np.zeros(n_clusters), np.zeros(n_clusters)
    summed, summed_positives, own_summed = np.zeros(n_clusters), np.zeros(n_clusters), np.zeros(len(own))
    found = LeftOut(np.empty(n_seeds), np.zeros((2, 4)), np.zeros((2, 2)), np.zeros(4), np.zeros(2))
    for seed in range(n_seeds):
        place, beaten = ranking.place[seed], ranking.beaten[seed]
        lost = _weight_before(2 * n_rows - 1 - place[own].astype(np.int64), own_weight, step_at)
        total = xx = xy = yy = 0.0
        if n_clusters == n_rows:
            for i in range(n_rows):
                x = weight[i] * (beaten[i] - lost[step_at[place[i]]])
                total, xx, yy, summed[i] = total + x, xx + x * x, yy + x * x * positive[i], summed[i] + x
            xy = yy
        else:
            for i in range(n_rows):
                x = weight[i] * (beaten[i] - lost[step_at[place[i]]])
                pairs[cluster[i]] += x
                of_positives[cluster[i]] += x * positive[i]
            for j, i in enumerate(own):
                found.with_own_by_seed[is_negative[j]] += own_weight[j] * lost[step_at[place[i]]] * pairs[cluster[i]]
                own_summed[j] += lost[step_at[place[i]]]
            for c in range(n_clusters):
                x, y, pairs[c], of_positives[c] = pairs[c], of_positives[c], 0.0, 0.0
                total, xx, xy, yy = total + x, xx + x * x, xy + x * y, yy + y * y
                summed[c], summed_positives[c] = summed[c] + x, summed_positives[c] + y
        found.totals[seed] = total
        add_square(found.squares, xx, xy, xy, yy)
    for j, i in enumerate(own):
        found.with_own[is_negative[j]] += own_weight[j] * own_summed[j] * summed[cluster[i]] / n_seeds**2
        found.with_own[2 + is_negative[j]] += own_weight[j] * summed[cluster[i]] / n_seeds
    both = (summed / n_seeds, (summed * positive if n_clusters == n_rows else summed_positives) / n_seeds)
    for row, mean in enumerate(both):
        for column, other in enumerate((both[0], both[1], by_label[0], by_label[1])):
            product = 0.0
            for c in range(n_clusters):
                product += mean[c] * other[c]
            found.means[row, column] = product
        for j, i in enumerate(own):
            found.means[row, 2 + is_negative[j]] -= own_weight[j] * mean[cluster[i]]
    return found


@compiled
def _weight_before(places: Ints, weights: Floats, step_at: Ints) -> Floats:
    """A step function for each half of the places: the weight before a place, and half of that at it.

    It gives the steps' heights, and fills `step_at` with each place's step. Those small numbers stay in the cache.
    """
    order, half = np.argsort(places), len(step_at) // 2
    heights, step = np.empty(2 * len(places) + 2), 0
    for first in (0, half):
        start, heights[step] = first, 0.0
        for j in order:
            if first <= places[j] < first + half:
                if places[j] >= start:  # no tie with the last
                    step_at[start : places[j]], step_at[places[j]] = step, step + 1
                    heights[step + 1] = heights[step + 2] = heights[step]
                    start, step = places[j] + 1, step + 2
                heights[step - 1] += weights[j] / 2
                heights[step] += weights[j]
        step_at[start : first + half] = step
        step += 1
    return heights
