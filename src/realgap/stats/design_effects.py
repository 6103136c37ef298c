"""What clusters do to a comparison at the same score: Kish's design effect (Survey Sampling, 1965), from the residuals
of the outcome in the first seed's strata."""

from dataclasses import dataclass

import numpy as np

from realgap.stats.arrays import Floats, Ints, divide
from realgap.stats.sample import Sample
from realgap.stats.strata import N_BANDS, SLOPE, Strata


@dataclass(frozen=True)
class Design:
    effect: Floats
    """Sides × pairs × summaries: the variance over that of independent rows."""
    n_clusters: Floats
    """Their effective number."""
    correlation: Floats
    """Pairs × summaries: between the sides, through the clusters that hold both."""


class ClusterResiduals:
    """Of one attribute. Its sums of products are residuals and weights × summaries × groups."""

    def __init__(self, sample: Sample, cluster: Ints, strata: Strata, codes: Ints, sums: Floats, known: Ints) -> None:
        """`sums` is the attribute's entry in the strata's, and `known` lists the groups that make up a rest."""
        self._n_groups, self._known = sums.shape[2], known
        cell, cluster, group = _cells(cluster, codes, self._n_groups)
        values = _by_cell(sample, strata, cell, len(group))
        residuals, self._total = self._by_group(values, group)
        mean = divide(residuals, self._total, 0)
        values[0] -= mean.take(group, axis=1) * values[1]
        self._own, self._independent = self._by_group(values**2, group), _by_row(strata, sums[1, :, :, 0], mean)

        counts = np.isin(np.arange(self._n_groups), known)[group]
        shared = np.flatnonzero(counts & (np.bincount(cluster, counts)[cluster] > 1))
        self._values, self._group = values[..., shared], group[shared]
        self._cluster = np.cumsum(np.diff(cluster[shared], prepend=-1) > 0) - 1

        # How alike two rows of a cluster are, in all groups together: one with few cases cannot show its own.
        pairs = self._independent[0] * (divide(self._own[1], self._independent[1], 1) - 1)
        lost = divide(self._own[1], self._total**2, 1)
        found = (self._own[0] - self._independent[0] * (1 - lost)).sum(axis=1)
        self._likeness = divide(found, (pairs * (1 - lost)).sum(axis=1), 0).clip(0, 1)[:, None]

    def design(self, groups: Ints, other: int | None) -> Design:
        """For each of these groups against one other, or else against the rest."""
        mine = self._own, self._independent, self._total
        partner = self._values if other is None else self._values * (self._group == other)
        in_cluster = _add_up(partner, self._cluster, 0).take(self._cluster, axis=-1) - partner
        cross = self._by_group(self._values * in_cluster, self._group)
        if other is None:
            theirs = [each[..., self._known].sum(axis=-1, keepdims=True) - each for each in mine]
            theirs[0] += cross.sum(axis=-1, keepdims=True) - 2 * cross
        else:
            theirs = [np.broadcast_to(each[..., [other]], each.shape) for each in mine]
        squares, independent, total = (np.stack(each, axis=-3)[..., groups] for each in zip(mine, theirs, strict=True))

        n_clusters = divide(total**2, squares[1], 0)
        seen = divide(squares[0] * n_clusters, independent[0] * (n_clusters - 1), 1)
        to_expect = 1 + self._likeness * (divide(squares[1], independent[1], 1) - 1)
        correlation = divide(cross[0][:, groups], np.sqrt(squares[0].clip(0).prod(axis=0)), 0).clip(-1, 1)
        return Design(np.maximum(seen, to_expect).clip(1).swapaxes(1, 2), n_clusters.swapaxes(1, 2), correlation.T)

    def _by_group(self, values: Floats, group: Ints) -> Floats:
        return _add_up(values, group, self._n_groups)


def _add_up(values: Floats, key: Ints, size: int) -> Floats:
    return np.array([[np.bincount(key, each, size) for each in part] for part in values], float)


def _cells(cluster: Ints, codes: Ints, n_groups: int) -> tuple[Ints, Ints, Ints]:
    """Each row's cell, and each cell's cluster and group. The cells are in the order of their clusters."""
    key = cluster.astype(np.int64) * n_groups + codes
    if key.max() > 16 * len(key):
        used, cell = np.unique(key, return_inverse=True)
    else:
        occurs = np.zeros(key.max() + 1, bool)
        occurs[key] = True
        used, numbers = np.flatnonzero(occurs), np.empty(len(occurs), np.intp)
        numbers[used] = np.arange(len(used))
        cell = numbers[key]
    return cell, used // n_groups, used % n_groups


def _by_cell(sample: Sample, strata: Strata, cell: Ints, n_cells: int) -> Floats:
    """Residuals and weights × summaries × cells."""
    weight, stratum = sample.relative_weight, strata.first.astype(np.intp)
    residual = weight * (sample.label - strata.risk[0].take(stratum))
    position, in_band = strata.summaries[0, :, SLOPE].take(stratum), (strata.band[0] * n_cells).take(stratum) + cell
    found = []
    for each, sloped in ((residual, position), (weight, abs(position))):
        bands = np.bincount(in_band, each, N_BANDS * n_cells).reshape(N_BANDS, -1)
        found.append([bands.sum(axis=0), np.bincount(cell, each * sloped, n_cells), *bands])
    return np.array(found)


def _by_row(strata: Strata, squared_weights: Floats, mean: Floats) -> Floats:
    """The sums of squares if each row were a cluster."""
    signed = strata.summaries[0].T[:, None]
    residual = (np.arange(2)[:, None] - strata.risk[0])[:, None, None] * signed - mean[..., None] * abs(signed)
    weights = (squared_weights.sum(axis=0) * signed**2).sum(axis=-1)
    return np.stack([(squared_weights[:, None] * residual**2).sum(axis=(0, 3)), weights])
