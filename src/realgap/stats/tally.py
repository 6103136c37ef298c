"""One pass over the scores, down to a few sums for each side of a gap. Every metric follows from them.

A *side* is a set of rows, and a *unit* is the rows of one cluster on one side. A seed gives each unit
five numbers: the weight in its four confusion cells, and its weighted placements in the ranking.
A unit's influence on any metric is linear in those five, so their totals and cross-products suffice.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Bools, Floats, Ints, divide

Block = tuple[Ints, Bools, Bools]  # some seeds' order, ties and flags, as the kernel takes them
BLOCK = 2**19  # scores sorted at a time
BATCH = 2**22  # rows × partitions whose working arrays are held at a time

# What the ranking needs of a row, packed so that visiting rows in score order costs one cache miss each.
ROW = np.dtype(
    [
        ("cell", np.uint32),  # twice its side, plus 1 for a negative
        ("unit", np.uint32),
        ("share", np.float64),  # of its cell's weight
    ]
)

# How the five numbers move with the kernel's three: what is flagged leaves fn for tp, and tn for fp.
_MOVES = np.array([[1.0, 0, -1, 0, 0], [0, 1, 0, -1, 0], [0, 0, 0, 0, 1]])


@dataclass(frozen=True)
class Sample:
    """Independent seeds' scores on the same rows."""

    scores: NDArray[Any]
    label: Bools
    thresholds: Floats | None = None
    """One per seed. Without them no row is flagged."""
    weight: Floats | None = None
    cluster: Ints | None = None
    seeds: Ints | None = None
    """Which rows of `scores` to use, if not all."""

    @property
    def seed_index(self) -> Ints:
        return np.arange(len(self.scores)) if self.seeds is None else self.seeds


@dataclass(frozen=True)
class Partition:
    """Each row's side, and the side that the others will be compared with."""

    side: Ints
    n_sides: int
    reference: int = 0
    clustered: bool = True
    """False treats every row as a cluster of its own."""


@dataclass(frozen=True)
class Tally:
    """The sums for one partition."""

    reference: int
    counts: Ints
    """Sides × 2: positive and negative rows."""
    weight_unit: float
    """Weights below are in units of the largest, so that their scale cannot overflow a square."""
    mean: Floats
    """Sides × 5: the five numbers, summed over units and averaged over seeds."""
    per_seed: Floats
    """Seeds × sides × 5."""
    row_products: Floats
    """2 × sides × 5 × 5: products of units' seed averages, with themselves and with the reference's
    unit in the same cluster."""
    seed_products: Floats
    """The same shape: units' covariances over seeds."""
    solo_products: Floats
    """Sides × 5 × 5: the cells' part of `row_products[0]`, were every row a cluster of its own."""


def tally(sample: Sample, partitions: Iterable[Partition], *, ranked: bool) -> Iterator[Tally]:
    """Tally each partition. `ranked` adds what the AUC needs, for one sort a seed shared among them."""
    n, seeds = len(sample.label), sample.seed_index
    unit = 1.0 if sample.weight is None else float(sample.weight.max())
    weight = np.ones(n) if sample.weight is None else sample.weight / unit
    step = max(1, BLOCK // n)
    pending = iter(partitions)
    with ThreadPoolExecutor(4) as pool:
        # A partition takes its blocks in order, so the result does not depend on the threads.
        each = pool.map if n * len(seeds) > BLOCK // 8 else map
        while batch := list(islice(pending, max(1, BATCH // n))):
            ahead = pool.submit(_prepare, sample, seeds[:step], ranked)
            sums = list(each(_Sums, batch, repeat(sample), repeat(weight)))
            times_flagged = np.zeros(0 if sample.cluster is None or sample.thresholds is None else n)
            for start in range(step, len(seeds) + step, step):
                block = ahead.result()
                if start < len(seeds):
                    ahead = pool.submit(_prepare, sample, seeds[start : start + step], ranked)
                list(each(_Sums.add, sums, repeat(block)))
                times_flagged += block[2][:, : len(times_flagged)].sum(axis=0)
            yield from each(_Sums.finish, sums, repeat(unit), repeat(times_flagged / len(seeds)))
            del sums


def flag(scores: NDArray[Any], thresholds: Floats) -> Bools:
    """Scores at or above their seed's threshold, in the scores' precision: a float32 0.7 reaches 0.7."""
    with np.errstate(over="ignore"):
        cuts = thresholds.astype(scores.dtype if scores.dtype.kind == "f" else np.float64)
    return scores >= cuts[:, None]


def _prepare(sample: Sample, seeds: Ints, ranked: bool) -> Block:
    block = np.ascontiguousarray(sample.scores[seeds])
    flags = np.empty((len(seeds), 0), bool) if sample.thresholds is None else flag(block, sample.thresholds[seeds])
    to_rank = block if ranked else block[:, :0]
    ranking, tied = np.sort(to_rank), np.zeros(to_rank.shape, bool)
    np.equal(ranking[:, :-1], ranking[:, 1:], out=tied[:, :-1])
    return np.argsort(to_rank), tied, flags


class _Sums:
    """The running sums of one partition, with units numbered side by side."""

    def __init__(self, partition: Partition, sample: Sample, weight: Floats) -> None:
        self.partition, self.weight = partition, weight
        n_sides = partition.n_sides
        cell = 2 * partition.side.astype(np.intp) + ~sample.label
        self.clustered = partition.clustered and sample.cluster is not None
        unit, unit_side, partner = _units(partition, sample.cluster if self.clustered else None)
        self.cell_weight = _add_up(cell, weight, 2 * n_sides)
        self.counts = np.bincount(cell, minlength=2 * n_sides).reshape(n_sides, 2)
        self.rows = np.empty(len(cell), ROW)
        self.rows["cell"], self.rows["unit"] = cell, unit
        np.multiply(weight, divide(1.0, self.cell_weight, 0)[cell], out=self.rows["share"])

        # Pairs of units to multiply, in runs: each side with itself, then each side with the reference.
        own, shared = np.arange(len(unit_side), dtype=np.uint32), np.flatnonzero(partner >= 0)
        self.left = np.concatenate([own, shared.astype(np.uint32)])
        self.right = np.concatenate([own, partner[shared].astype(np.uint32)])
        sides = np.arange(n_sides + 1, dtype=unit_side.dtype)
        self.starts = np.concatenate(
            [unit_side.searchsorted(sides[:-1]), len(own) + unit_side[shared].searchsorted(sides)]
        )
        self.scratch, self.unit_sums = np.zeros((len(own), 3)), np.zeros((len(own), 3))
        self.products = np.zeros((2 * n_sides, 3, 3))
        self.totals: list[Floats] = []

    def add(self, block: Block) -> None:
        from realgap.stats.kernel import add_seeds  # Numba is slow to load

        totals = np.empty((len(block[0]), len(self.products), 3))
        pairs = self.left, self.right, self.starts
        work = self.scratch, np.empty(len(self.cell_weight))
        add_seeds(*block, self.rows, self.weight, *pairs, *work, self.unit_sums, totals, self.products)
        self.totals.append(totals[:, : self.partition.n_sides])

    def finish(self, weight_unit: float, flagged: Floats) -> Tally:
        n_sides, totals = self.partition.n_sides, np.concatenate(self.totals)
        n_seeds = len(totals)
        n_units = len(self.scratch)
        by_label = _add_up((self.rows["cell"] & 1) * n_units + self.rows["unit"], self.weight, 2 * n_units)
        solo_products = self._solo_products(flagged) if self.clustered else None
        del self.scratch, self.rows
        self.unit_sums /= n_seeds
        units = _five(self.unit_sums.T, by_label.reshape(2, -1))

        mean, row_products = np.empty((n_sides, 5)), np.zeros((2 * n_sides, 5, 5))
        for run, (start, end) in enumerate(zip(self.starts, self.starts[1:], strict=False)):
            if run < n_sides:
                left = right = units[:, start:end]
                mean[run] = left.sum(axis=1)
            else:
                left, right = units[:, self.left[start:end]], units[:, self.right[start:end]]
            row_products[run] = left @ right.T

        spread = (self.products - n_seeds * row_products[:, [0, 1, 4]][:, :, [0, 1, 4]]) / max(n_seeds - 1, 1)
        spread[:, 2, :2] = spread[:, :2, 2] = 0  # no metric mixes flags with placements
        per_seed = _five(totals.transpose(2, 0, 1), self.cell_weight.reshape(-1, 2).T[:, None])
        return Tally(
            self.partition.reference,
            self.counts,
            weight_unit,
            mean,
            per_seed.transpose(1, 2, 0),
            row_products.reshape(2, n_sides, 5, 5),
            (_MOVES.T @ spread @ _MOVES).reshape(2, n_sides, 5, 5),
            row_products[:n_sides] if solo_products is None else solo_products,
        )

    def _solo_products(self, flagged: Floats) -> Floats:
        """`flagged` is the share of seeds that flag each row, or empty if there are no flags."""
        inside = self.weight * (flagged if len(flagged) else 0)
        parts, products = (inside, self.weight - inside), np.zeros((self.partition.n_sides, 5, 5))
        for i, j in ((0, 0), (0, 1), (1, 1)):
            sums = _add_up(self.rows["cell"], parts[i] * parts[j], len(self.cell_weight)).reshape(-1, 2)
            first, second = [2 * i, 2 * i + 1], [2 * j, 2 * j + 1]
            products[:, first, second] = products[:, second, first] = sums
        return products


def _add_up(bins: Ints, values: Floats, n_bins: int) -> Floats:
    return np.bincount(bins, values, n_bins).astype(np.float64, copy=False)


def _five(three: Floats, by_label: Floats) -> Floats:
    """tp, fp, fn, tn and placements, along the first axis."""
    five = np.empty((5, *three.shape[1:]))
    five[:2], five[4] = three[:2], three[2]
    np.subtract(by_label, five[:2], out=five[2:4])
    five[2:4] *= five[2:4] > 1e-11 * five[:2]  # all flagged means none left, whatever the rounding
    return five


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
