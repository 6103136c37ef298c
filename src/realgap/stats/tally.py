"""One pass over the scores, down to a few sums for each side of a gap. Every metric follows from them.

A seed gives each unit (see `layout`) five numbers: the weight in its four confusion cells, and its
weighted placements in the ranking. A unit's influence on any metric is linear in those five, so their
totals and cross-products suffice.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.stats.arrays import Bools, Floats, Ints
from realgap.stats.layout import Layout, add_up
from realgap.stats.layout import Partition as Partition

Rule = Callable[[NDArray[Any], Ints], Bools | Floats]
"""From some seeds' scores and numbers to their flags. A fraction flags a row in part, so that the selection
rate becomes a mean."""
Block = tuple[Ints, Bools, Bools | Floats]  # some seeds' order, ties and flags, as the kernel takes them
BLOCK = 2**19  # scores sorted at a time
BATCH = 2**22  # rows × partitions whose working arrays are held at a time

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
    decisions: Bools | None = None
    """Seeds × rows: the flags themselves, in place of thresholds."""

    @property
    def flagged(self) -> bool:
        return self.thresholds is not None or self.decisions is not None

    @property
    def seed_index(self) -> Ints:
        return np.arange(len(self.scores)) if self.seeds is None else self.seeds

    def rule(self, scores: NDArray[Any], seeds: Ints) -> Bools:
        if self.decisions is not None:
            return self.decisions[seeds]
        return np.empty((len(seeds), 0), bool) if self.thresholds is None else flag(scores, self.thresholds[seeds])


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
    units: Floats
    """5 × units: each one's seed averages. They pair two models on the same rows."""
    layout: Layout


def tally(sample: Sample, partitions: Iterable[Partition], *, ranked: bool) -> Iterator[Tally]:
    """Tally each partition. `ranked` adds what the AUC needs, for one sort a seed shared among them."""
    return (sums for _, sums in tally_rules(sample, partitions, [sample.rule], ranked=ranked))


def tally_rules(
    sample: Sample, partitions: Iterable[Partition], rules: Sequence[Rule], *, ranked: bool
) -> Iterator[tuple[int, Tally]]:
    """Tally each partition under each rule for flagging, and give the rule's number with it."""
    n, seeds = len(sample.label), sample.seed_index
    unit = 1.0 if sample.weight is None else float(sample.weight.max())
    weight = np.ones(n) if sample.weight is None else sample.weight / unit
    blocks = np.split(seeds, range(step := max(1, BLOCK // n), len(seeds), step))
    pending = iter(partitions)

    @lru_cache(maxsize=len(blocks) == 1)  # a single block is sorted once, however many batches there are
    def prepare(block: int, rule: int) -> Block:
        return _prepare(sample, blocks[block], rules[rule], ranked)

    with ThreadPoolExecutor(4) as pool:
        # A partition takes its blocks in order, so the result does not depend on the threads.
        each = pool.map if n * len(seeds) > BLOCK // 8 else map
        while batch := list(islice(pending, max(2, BATCH // n))):
            layouts = list(each(Layout, batch, repeat(sample.label), repeat(weight), repeat(sample.cluster)))
            for number in range(len(rules)):
                sums, flagged = [_Sums(layout) for layout in layouts], np.zeros(1)
                ahead = pool.submit(prepare, 0, number)
                for following in range(1, len(blocks) + 1):
                    block = ahead.result()
                    if following < len(blocks):
                        ahead = pool.submit(prepare, following, number)
                    list(each(_Sums.add, sums, repeat(block)))
                    if sample.cluster is not None and block[2].size:
                        flagged = flagged + block[2].sum(axis=0)
                yield from zip(repeat(number), each(_Sums.finish, sums, repeat(unit), repeat(flagged / len(seeds))))
            del layouts, sums


def flag(scores: NDArray[Any], thresholds: Floats) -> Bools:
    """Scores at or above their seed's threshold, in the scores' precision: a float32 0.7 reaches 0.7."""
    with np.errstate(over="ignore"):
        cuts = thresholds.astype(scores.dtype if scores.dtype.kind == "f" else np.float64)
    return scores >= cuts[:, None]


def _prepare(sample: Sample, seeds: Ints, rule: Rule, ranked: bool) -> Block:
    block = np.ascontiguousarray(sample.scores[seeds])
    to_rank = block if ranked else block[:, :0]
    ranking, tied = np.sort(to_rank), np.zeros(to_rank.shape, bool)
    np.equal(ranking[:, :-1], ranking[:, 1:], out=tied[:, :-1])
    return np.argsort(to_rank), tied, rule(block, seeds)


class _Sums:
    """The running sums of one partition under one rule."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.scratch, self.unit_sums = np.zeros((layout.n_units, 3)), np.zeros((layout.n_units, 3))
        self.products = np.zeros((2 * layout.n_sides, 3, 3))
        self.totals: list[Floats] = []

    def add(self, block: Block) -> None:
        from realgap.stats.kernel import add_seeds  # Numba is slow to load

        layout, totals = self.layout, np.empty((len(block[0]), len(self.products), 3))
        arrangement = layout.rows, layout.weight, layout.left, layout.right, layout.starts
        work = self.scratch, np.empty(len(layout.cell_weight))
        add_seeds(*block, *arrangement, *work, self.unit_sums, totals, self.products)
        self.totals.append(totals[:, : layout.n_sides])

    def finish(self, weight_unit: float, flagged: Floats) -> Tally:
        """`flagged` is the share of seeds that flag each row. Only clusters need it."""
        layout, totals = self.layout, np.concatenate(self.totals)
        n_sides, n_seeds = layout.n_sides, len(totals)
        self.unit_sums /= n_seeds
        units = _five(self.unit_sums.T, layout.unit_weight)
        del self.scratch, self.unit_sums

        mean, row_products = np.empty((n_sides, 5)), np.zeros((2 * n_sides, 5, 5))
        for run, (start, end) in enumerate(zip(layout.starts, layout.starts[1:], strict=False)):
            if run < n_sides:
                left = right = units[:, start:end]
                mean[run] = left.sum(axis=1)
            else:
                left, right = units[:, layout.left[start:end]], units[:, layout.right[start:end]]
            row_products[run] = left @ right.T

        spread = (self.products - n_seeds * row_products[:, [0, 1, 4]][:, :, [0, 1, 4]]) / max(n_seeds - 1, 1)
        spread[:, 2, :2] = spread[:, :2, 2] = 0  # no metric mixes flags with placements
        per_seed = _five(totals.transpose(2, 0, 1), layout.cell_weight.reshape(-1, 2).T[:, None])
        return Tally(
            layout.reference,
            layout.counts,
            weight_unit,
            mean,
            per_seed.transpose(1, 2, 0),
            row_products.reshape(2, n_sides, 5, 5),
            (_MOVES.T @ spread @ _MOVES).reshape(2, n_sides, 5, 5),
            _solo_products(layout, flagged) if layout.clustered else row_products[:n_sides],
            units,
            layout,
        )


def _solo_products(layout: Layout, flagged: Floats) -> Floats:
    inside = layout.weight * flagged
    parts, products = (inside, layout.weight - inside), np.zeros((layout.n_sides, 5, 5))
    for i, j in ((0, 0), (0, 1), (1, 1)):
        sums = add_up(layout.rows["cell"], parts[i] * parts[j], len(layout.cell_weight)).reshape(-1, 2)
        first, second = [2 * i, 2 * i + 1], [2 * j, 2 * j + 1]
        products[:, first, second] = products[:, second, first] = sums
    return products


def _five(three: Floats, by_label: Floats) -> Floats:
    """tp, fp, fn, tn and placements, along the first axis."""
    five = np.empty((5, *three.shape[1:]))
    five[:2], five[4] = three[:2], three[2]
    np.subtract(by_label, five[:2], out=five[2:4])
    five[2:4] *= five[2:4] > 1e-11 * five[:2]  # all flagged means none left, whatever the rounding
    return five
