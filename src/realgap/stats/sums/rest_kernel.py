"""The inner loop of `rest`, compiled: each row's concordant pairs once one group has left the ranking."""

from typing import NamedTuple

import numpy as np

from realgap.stats.arrays import Floats, Ints
from realgap.stats.compiled import compiled, vectorised


class Ranking(NamedTuple):
    """The pooled rows of all known groups, with those of a cluster together, as each seed ranks them."""

    place: Ints
    """Seeds × rows. A positive's is its score's rank, and a negative's is counted from the top and lies after all
    those. So each row beats the other label's rows whose mirrored place, in the same half, comes before its own."""
    beaten: Floats
    """Seeds × rows: the weight of those rows."""
    weight: Floats
    cluster: Ints
    cluster_weights: Floats
    """The weight of each cluster's positives and of its negatives."""


@vectorised
def leave_out(ranking: Ranking, own: Ints, step_at: Ints) -> tuple[Floats, Floats, Floats]:
    """Sums of the weight of concordant pairs that each cluster has among the rest, once the `own` rows have left.

    They are each seed's total; the products of the mean over seeds with itself, with the own rows' four terms and with
    the pool's two weights; and the first three of those products for each seed, added up.
    """
    (n_seeds, n_rows), cluster, by_label = ranking.place.shape, ranking.cluster, ranking.cluster_weights
    own_weight, is_negative = ranking.weight[own], ranking.place[0][own] // n_rows
    weight, n_clusters = ranking.weight.copy(), by_label.shape[1]
    weight[own] = 0
    pairs, summed, own_summed = np.zeros(n_clusters), np.zeros(n_clusters), np.zeros(len(own))
    totals, means, over_seeds = np.empty(n_seeds), np.zeros(7), np.zeros(3)
    for seed in range(n_seeds):
        place, beaten, total, squares = ranking.place[seed], ranking.beaten[seed], 0.0, 0.0
        lost = _weight_before(2 * n_rows - 1 - place[own].astype(np.int64), own_weight, step_at)
        if n_clusters == n_rows:
            for i in range(n_rows):
                held = weight[i] * (beaten[i] - lost[step_at[place[i]]])
                total, squares, summed[i] = total + held, squares + held * held, summed[i] + held
        else:
            for i in range(n_rows):
                pairs[cluster[i]] += weight[i] * (beaten[i] - lost[step_at[place[i]]])
            for j, i in enumerate(own):
                over_seeds[1 + is_negative[j]] += own_weight[j] * lost[step_at[place[i]]] * pairs[cluster[i]]
                own_summed[j] += lost[step_at[place[i]]]
            for c in range(n_clusters):
                held, pairs[c] = pairs[c], 0.0
                total, squares, summed[c] = total + held, squares + held * held, summed[c] + held
        totals[seed], over_seeds[0] = total, over_seeds[0] + squares
    for j, i in enumerate(own):
        means[1 + is_negative[j]] += own_weight[j] * own_summed[j] / n_seeds * summed[cluster[i]]
        means[3 + is_negative[j]] += own_weight[j] * summed[cluster[i]]
    squares = with_positives = with_negatives = 0.0
    for c, held in enumerate(summed):
        squares += held * held
        with_positives, with_negatives = with_positives + held * by_label[0, c], with_negatives + held * by_label[1, c]
    means[0], means[5], means[6] = squares / n_seeds, with_positives, with_negatives
    return totals, means / n_seeds, over_seeds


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
