"""How the rows of one partition are added up into units: the rows of one cluster in one domain."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.clusters import Clusters
from realgap.stats.sample import Partition, rows_by_code
from realgap.stats.sums.sufficient import POWERS
from realgap.stats.tails import Tails

ROW = np.dtype([("cell", np.uint32), ("unit", np.uint32), ("weight", np.float64)])
"""A row's cell is twice its domain, plus 1 for a negative. Packed, a visit in score order is one cache miss."""


class Layout:
    """A partition's rows and units. The units are numbered domain by domain."""

    def __init__(self, partition: Partition, label: Bools, weight: Floats, cluster: Ints | None) -> None:
        self.partition, self.n_domains = partition, partition.n_domains
        weight = weight if partition.reweighting is None else weight * partition.reweighting
        self.label, self.weight, self.cluster = label, weight, cluster if partition.clustered else None
        self.clustered = self.cluster is not None
        unit, unit_domain, partner = _units(partition, self.cluster)
        cell, n_cells = 2 * partition.domain.astype(np.intp) + ~label, 2 * self.n_domains + 2
        self.rows = np.empty(len(cell), ROW)
        self.rows["cell"], self.rows["unit"], self.rows["weight"] = cell, unit, weight
        self.counts = np.bincount(cell, minlength=n_cells).reshape(-1, 2)[:-1]
        self.cell_weight = np.bincount(cell, weight, n_cells).astype(np.float64)
        self.n_units = len(unit_domain)
        self.unit_weight = np.bincount(~label * self.n_units + unit, weight, 2 * self.n_units).reshape(2, -1)

        domains = np.arange(self.n_domains + 1, dtype=unit_domain.dtype)
        self.starts = unit_domain.searchsorted(domains)
        """Of each domain's units."""
        shared = np.flatnonzero(partner >= 0)
        self.pairs = np.stack([shared, partner[shared]]).astype(np.uint32)
        """The units whose cluster has a unit in the reference too, and that unit."""
        self.pair_starts = unit_domain[shared].searchsorted(domains)

    @cached_property
    def members(self) -> list[Ints]:
        """Each domain's rows."""
        return rows_by_code(self.partition.domain, self.n_domains)

    @cached_property
    def units(self) -> Clusters:
        return Clusters(self.rows["unit"])

    @cached_property
    def squared_weights(self) -> Floats:
        """Of each domain's positive and negative rows."""
        squares = np.bincount(self.rows["cell"], self.weight**2, len(self.cell_weight))
        return np.asarray(squares.reshape(-1, 2)[:-1], np.float64)

    def row_products(self, by_row: Floats) -> Floats:
        """From terms × rows to domains × terms × terms."""
        return np.array([own @ own.T for own in (by_row.take(rows, 1) for rows in self.members)])

    @cached_property
    def size_powers(self) -> Floats:
        if not self.clustered:
            return np.zeros((self.n_domains, len(POWERS)))
        return np.array([powers(own) for own, _, _ in self.by_domain(self.unit_weight.sum(axis=0))])

    def by_domain(self, values: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Of values whose last axis is the units: each domain's, those of its pairs, and those of their partners."""
        for domain in range(self.n_domains):
            shared, partners = self.pairs[:, self.pair_starts[domain] : self.pair_starts[domain + 1]]
            own = values[..., self.starts[domain] : self.starts[domain + 1]]
            yield own, values.take(shared, -1), values.take(partners, -1)

    def tails(self, influence: Floats) -> Tails:
        """Of each unit's influence. Units with no weight take no part."""
        own = [influence[start:end] for start, end in pairwise(self.starts)]
        if not self.weight.all():
            weights = self.by_domain(self.unit_weight.sum(axis=0))
            own = [each[weight > 0] for each, (weight, _, _) in zip(own, weights, strict=True)]
        return Tails.of(own)

    def products_between(self, first: Floats, second: Floats) -> Floats:
        """Of two sets of terms × units, as domains × 3 × terms × terms: within each unit, then the first with the
        partner's second, and the partner's first with the second."""
        both = zip(self.by_domain(first), self.by_domain(second), strict=True)
        return np.array([(a[0] @ b[0].T, a[1] @ b[2].T, a[2] @ b[1].T) for a, b in both])

    def cross_products(self, values: Floats) -> Floats:
        """From … × terms × units to domains × 2 × … × terms × terms: with themselves, and with their partners."""
        return np.array([(own @ own.mT, shared @ partners.mT) for own, shared, partners in self.by_domain(values)])


def powers(sizes: Floats) -> Floats:
    """The sum of each of their `POWERS`."""
    return np.array([sizes.sum(), sizes @ sizes, (sizes * sizes) @ sizes])


def _units(partition: Partition, cluster: Ints | None) -> tuple[Ints, Ints, Ints]:
    """Each row's unit, each unit's domain, and the reference's unit in the same cluster (or -1)."""
    domain = partition.domain.astype(np.min_scalar_type(partition.n_domains))
    if cluster is None:
        order = np.argsort(domain, kind="stable")
        unit = np.empty(len(domain), np.uint32)
        unit[order] = np.arange(len(domain), dtype=np.uint32)
        return unit, domain[order], np.empty(0, np.int64)
    n_clusters = int(cluster.max()) + 1
    keys, inverse = np.unique(domain.astype(np.int64) * n_clusters + cluster, return_inverse=True)
    unit_domain, unit_cluster = np.divmod(keys, n_clusters)
    in_reference = unit_domain == partition.reference
    reference_unit = np.full(n_clusters, -1)
    reference_unit[unit_cluster[in_reference]] = np.flatnonzero(in_reference)
    return inverse.astype(np.uint32), unit_domain, np.where(in_reference, -1, reference_unit[unit_cluster])
