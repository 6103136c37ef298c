"""Sums for many groups that are each compared with the rest, without a pass for each.

The rest is the pool of known groups less the group itself, so its sums follow from one pass that has the pool as the
reference. Only its placements do not, since every row's changes when a group leaves the ranking.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from realgap.metrics.formulas import Placements, Terms
from realgap.stats.arrays import Bools, Floats, Ints, divide
from realgap.stats.sample import AgainstRest, Partition, Sample, rows_by_code
from realgap.stats.sums.layout import Layout, powers
from realgap.stats.sums.passes import make_passes, placements_by_row
from realgap.stats.sums.sufficient import SufficientStatistics

_NEARLY_ALL = 0.999
"""Taking a group that holds more of the pool's sum of squares than this from it would leave too few digits."""


def sum_against_rest(sample: Sample, groups: AgainstRest, all_terms: Sequence[Terms]) -> list[SufficientStatistics]:
    """For each kind of terms, what a pass for each of the `groups` would give."""
    n_rows, n_groups = len(sample.label), len(groups.known)
    pool = np.flatnonzero(groups.known[groups.group])
    # The pool's rows are copies, each in the cluster of its original.
    with_pool = Partition(np.append(groups.group, np.full(len(pool), n_groups)), n_groups + 1, reference=n_groups)
    clustered = replace(sample, cluster=np.arange(n_rows) if sample.cluster is None else sample.cluster)
    found = []
    for each in make_passes(clustered, [with_pool], all_terms, large=True, rows=np.append(np.arange(n_rows), pool)):
        sums = _less_each_group(each.sums, groups.known)
        sums.size_powers[1::2] = _size_powers_of_rest(each.layout, groups.known)
        if sample.cluster is None:
            sums.size_powers[:] = 0
        if isinstance(each.terms, Placements):
            _place_in_rest(sums, sample, groups, pool)
            squared_weights = sums.row_products[:, [2, 3], [2, 3]]
            sums.row_products[:] = placements_by_row(squared_weights, sums.products[:, 0], sums.label_weights)
        squares = each.sums.products[:, 0].diagonal(axis1=1, axis2=2)
        for group in np.flatnonzero(groups.known & (squares[:-1] > _NEARLY_ALL * squares[-1]).any(axis=1)).tolist():
            (exact,) = make_passes(sample, [groups.partition(group)], [each.terms], large=True)
            sums = SufficientStatistics.concatenate([sums[: 2 * group], exact.sums, sums[2 * group + 2 :]])
        found.append(sums)
    return found


def _less_each_group(with_pool: SufficientStatistics, known: Bools) -> SufficientStatistics:
    """From the groups and their pool to each group and its rest."""
    sums = with_pool[np.arange(len(known)).repeat(2)]
    sums.to_reference[:] = np.tile([1, 0], len(known))
    for totals in (sums.counts, sums.label_weights, sums.per_seed, sums.row_products):
        inside = (totals[0::2].T * known).T
        totals[1::2] = inside.sum(axis=0) - inside
    sums.per_seed[1::2][~known] = with_pool.per_seed[-1]  # the pool's placements are not the sum of its groups'
    for products, pooled in ((sums.products, with_pool.products), (sums.seed_products, with_pool.seed_products)):
        own, shared = (pooled[:-1] * known[:, None, None, None]).swapaxes(0, 1)
        products[0::2, 1] -= own
        products[1::2, 0], products[1::2, 1] = pooled[-1, 0] - shared - shared.mT + own, 0
    return sums


def _size_powers_of_rest(layout: Layout, known: Bools) -> Floats:
    """The pool's, with each of the group's clusters made smaller by the group's part in it."""
    pooled = layout.by_domain(layout.unit_weight.sum(axis=0))
    lost = [
        powers(whole) - powers(whole - part * is_known)
        for is_known, (_, part, whole) in zip(known, pooled, strict=False)
    ]
    return np.asarray(layout.size_powers[-1] - lost)


def _place_in_rest(sums: SufficientStatistics, sample: Sample, groups: AgainstRest, pool: Ints) -> None:
    """Put the placements of each known group's rest in the place of the pool's."""
    from realgap.stats.sums.rest_kernel import Ranking, leave_out

    clusters = pool if sample.cluster is None else sample.cluster[pool]
    pool, cluster = pool[np.argsort(clusters)], np.unique(np.sort(clusters), return_inverse=True)[1].astype(np.uint32)
    weights, n_seeds = sample.label_weights(pool), len(sample.seed_index)
    by_cluster = np.array([np.bincount(cluster, each) for each in weights], np.float64)
    ranking = Ranking(
        *_pooled_ranking(sample, pool), weights.sum(axis=0), 1.0 * sample.label[pool], cluster, by_cluster
    )

    def place(group: int, own: Ints) -> None:
        rest, step_type = 2 * group + 1, np.uint16 if len(own) < 2**15 - 1 else np.uint32
        found = leave_out(ranking, own, np.empty(2 * len(pool), step_type))
        # The kernel gives the weight of concordant pairs, and a placement is a share of the other label's weight.
        of_group = np.append(divide(1.0, sums.label_weights[rest - 1, ::-1], 0), [1, 1])
        of_rest, seed_df = divide(1.0, sums.label_weights[rest, ::-1], 0), max(n_seeds - 1, 1)
        to_terms = np.array([[0, 1], [1, -1]]) * of_rest[:, None]
        sums.per_seed[rest, :, :2] = np.outer(found.totals, of_rest / 2)
        sums.products[rest, 0, :2, :2] = to_terms @ found.means[:, :2] @ to_terms.T
        over_seeds = (found.squares - n_seeds * found.means[:, :2]) / seed_df
        sums.seed_products[rest, 0, :2, :2] = to_terms @ over_seeds @ to_terms.T
        with_weights = to_terms @ found.means[:, 2:]
        sums.products[rest, 0, :2, 2:], sums.products[rest, 0, 2:, :2] = with_weights, with_weights.T
        # Beside the group, the rest's pairs count half among its positives and half among its negatives: only the
        # AUC reads these sums, and it weighs both alike.
        shared = (found.with_own_by_seed - n_seeds * found.with_own[:2]) / seed_df
        sums.products[rest - 1, 1, :, :2] = np.outer(found.with_own * of_group, of_rest / 2)
        sums.seed_products[rest - 1, 1, :2, :2] = np.outer(shared * of_group[:2], of_rest / 2)

    members, known = rows_by_code(groups.group[pool], len(groups.known)), np.flatnonzero(groups.known)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(place, known, [members[group] for group in known]))


def _pooled_ranking(sample: Sample, pool: Ints) -> tuple[Ints, Floats]:
    """Each seed's `place` and `beaten`, as `Ranking` holds them."""
    n, label, weight = len(pool), sample.label[pool], sample.relative_weight[pool]
    place, beaten = np.empty((len(sample.seed_index), n), np.uint32), np.empty((len(sample.seed_index), n))
    for number, seed in enumerate(sample.seed_index):
        level = np.unique(sample.scores[seed, pool], return_inverse=True)[1]
        place[number] = own = np.where(label, level, 2 * n - 1 - level)
        met = np.bincount(2 * n - 1 - own, weight, 2 * n).reshape(2, n)
        beaten[number] = (met.cumsum(axis=1) - met / 2).ravel()[own]
    return place, beaten
