"""How the rows of one partition are arranged for the kernel.

A *side* is a set of rows, and a *unit* is the rows of one cluster on one side.
"""

from dataclasses import dataclass

import numpy as np

from realgap.stats.arrays import Bools, Floats, Ints, divide

# What the ranking needs of a row, packed so that visiting rows in score order costs one cache miss each.
ROW = np.dtype(
    [
        ("cell", np.uint32),  # twice its side, plus 1 for a negative
        ("unit", np.uint32),
        ("share", np.float64),  # of its cell's weight
    ]
)


@dataclass(frozen=True)
class Partition:
    """Each row's side, and the side that the others will be compared with."""

    side: Ints
    n_sides: int
    reference: int = 0
    clustered: bool = True
    """False treats every row as a cluster of its own."""


class Layout:
    """A partition's rows and units, with the units numbered side by side."""

    def __init__(self, partition: Partition, label: Bools, weight: Floats, cluster: Ints | None) -> None:
        self.n_sides, self.reference, self.weight = partition.n_sides, partition.reference, weight
        self.clustered = partition.clustered and cluster is not None
        cell = 2 * partition.side.astype(np.intp) + ~label
        unit, unit_side, partner = _units(partition, cluster if self.clustered else None)
        self.n_units = len(unit_side)
        self.counts = np.bincount(cell, minlength=2 * self.n_sides).reshape(-1, 2)
        self.cell_weight = add_up(cell, weight, 2 * self.n_sides)
        self.unit_weight = add_up(~label * self.n_units + unit, weight, 2 * self.n_units).reshape(2, -1)
        self.rows = np.empty(len(cell), ROW)
        self.rows["cell"], self.rows["unit"] = cell, unit
        np.multiply(weight, divide(1.0, self.cell_weight, 0)[cell], out=self.rows["share"])

        # Pairs of units to multiply, in runs: each side with itself, then each side with the reference.
        own, shared = np.arange(self.n_units, dtype=np.uint32), np.flatnonzero(partner >= 0)
        self.left = np.concatenate([own, shared.astype(np.uint32)])
        self.right = np.concatenate([own, partner[shared].astype(np.uint32)])
        sides = np.arange(self.n_sides + 1, dtype=unit_side.dtype)
        self.starts = np.concatenate(
            [unit_side.searchsorted(sides[:-1]), len(own) + unit_side[shared].searchsorted(sides)]
        )


def add_up(bins: Ints, values: Floats, n_bins: int) -> Floats:
    return np.bincount(bins, values, n_bins).astype(np.float64, copy=False)


def _units(partition: Partition, cluster: Ints | None) -> tuple[Ints, Ints, Ints]:
    """Each row's unit, each unit's side, and the reference's unit in the same cluster (or -1)."""
    side = partition.side.astype(np.min_scalar_type(partition.n_sides))
    if cluster is None:
        order = np.argsort(side, kind="stable")
        unit = np.empty(len(side), np.uint32)
        unit[order] = np.arange(len(side), dtype=np.uint32)
        return unit, side[order], np.empty(0, np.int64)
    n_clusters = int(cluster.max()) + 1
    keys, inverse = np.unique(side.astype(np.int64) * n_clusters + cluster, return_inverse=True)
    unit_side, unit_cluster = np.divmod(keys, n_clusters)
    in_reference = unit_side == partition.reference
    reference_unit = np.full(n_clusters, -1)
    reference_unit[unit_cluster[in_reference]] = np.flatnonzero(in_reference)
    return inverse.astype(np.uint32), unit_side, np.where(in_reference, -1, reference_unit[unit_cluster])
