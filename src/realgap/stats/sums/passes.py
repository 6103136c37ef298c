"""Passes over the scores, a block of seeds at a time. Each block is sorted once for all partitions."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, pairwise, product, repeat, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.metrics.formulas import Confusion, RowValues, Terms
from realgap.stats.arrays import Floats, Ints, blocks
from realgap.stats.ranking import placements, rank
from realgap.stats.sample import Partition, Sample
from realgap.stats.sums.layout import Layout
from realgap.stats.sums.sufficient import SufficientStatistics

BLOCK = 2**19
"""The scores that are worked on at a time."""
BATCH = 2**22
"""The rows × partitions whose working arrays are held at a time."""
WORTH_COMPILING = 2**18
"""Below so many scores × passes, NumPy is done long before Numba would have loaded."""
_ALL = slice(None)


@dataclass(frozen=True)
class Pass:
    """What one pass found, for one partition and one kind of terms."""

    terms: Terms
    layout: Layout
    sums: SufficientStatistics
    units: Floats
    """Terms × units: each one's means over seeds. They pair two models on the same rows."""


@dataclass(frozen=True)
class _Block:
    """Some seeds' scores, with their varying terms or, for placements, their ranking."""

    scores: NDArray[Any]
    values: NDArray[Any] | None = None
    ranking: tuple[Ints, NDArray[np.bool_]] | None = None


def is_large(sample: Sample, n_passes: int) -> bool:
    return len(sample.label) * len(sample.seed_index) * n_passes >= WORTH_COMPILING


def make_passes(
    sample: Sample,
    partitions: Iterable[Partition],
    all_terms: Sequence[Terms],
    *,
    large: bool,
    rows: Ints | slice = _ALL,
) -> Iterator[Pass]:
    """A pass for each partition and kind of terms. The partitions divide these `rows`, which may repeat."""
    label, weight = sample.label[rows], sample.relative_weight[rows]
    cluster = None if sample.cluster is None else sample.cluster[rows]
    seed_blocks, pending = blocks(sample.seed_index, BLOCK // len(label)), iter(partitions)

    @lru_cache(maxsize=2 if len(seed_blocks) == 1 else 0)  # a lone block's ranking and flags serve every batch
    def prepare(terms: Terms, number: int) -> _Block:
        scores = np.ascontiguousarray(sample.scores[seed_blocks[number]])
        if isinstance(terms, Confusion | RowValues):
            values = terms.values(sample.label, scores, seed_blocks[number])
            return _Block(scores, np.ascontiguousarray(values[..., rows]))
        return _Block(scores[:, rows], ranking=rank(scores[:, rows]) if large else None)

    with ThreadPoolExecutor(4) as pool:
        # A partition takes its blocks in order, so the result does not depend on the threads.
        threaded = len(label) * len(sample.seed_index) > BLOCK // 8
        each = pool.map if threaded else map
        while batch := list(islice(pending, max(2, BATCH // len(label)))):
            steps = product(all_terms, range(len(seed_blocks)))
            prepared = (
                _one_ahead(pool.submit(prepare, *step) for step in steps) if threaded else starmap(prepare, steps)
            )
            layouts = list(each(Layout, batch, repeat(label), repeat(weight), repeat(cluster)))
            for terms in all_terms:
                running = [(_CompiledSums if large else _Sums)(layout, terms) for layout in layouts]
                row_sums = np.zeros((2, len(label)))
                for block in islice(prepared, len(seed_blocks)):
                    list(each(_Sums.add, running, repeat(block)))
                    if cluster is not None and block.values is not None:
                        row_sums += block.values.sum(axis=1)
                by_row = None
                if cluster is not None:
                    by_row = terms.complete(row_sums / len(sample.seed_index), np.stack([label, ~label])) * weight
                yield from each(_Sums.finish, running, repeat(by_row))
            del layouts, running


def _one_ahead(futures: Iterator[Future[_Block]]) -> Iterator[_Block]:
    """Each block, while the next is being prepared. The first is begun at once."""
    return (this.result() for this, _ in pairwise(chain([next(futures)], futures, [Future()])))


class _Sums:
    """The running sums of one partition's varying terms."""

    def __init__(self, layout: Layout, terms: Terms) -> None:
        self.layout, self.terms = layout, terms
        self.unit_sums = np.zeros((layout.n_units, 2))
        self.products = np.zeros((layout.n_domains, 2, 2, 2))
        self.totals: list[Floats] = []

    def add(self, block: _Block) -> None:
        self.totals.append(self._totals(block))

    def _totals(self, block: _Block) -> Floats:
        """Add a block to the running sums, and give its totals: domains × seeds × 2."""
        layout = self.layout
        values = self._placements(block.scores) if block.values is None else block.values
        units = layout.units.sum(values * layout.weight).swapaxes(0, 1)
        self.unit_sums += units.sum(axis=0).T
        self.products += layout.cross_products(units).sum(axis=2)
        return np.array([own.sum(axis=-1) for own, _, _ in layout.by_domain(units)])

    def _placements(self, scores: NDArray[Any]) -> Floats:
        by_label = np.stack([self.layout.label, ~self.layout.label])
        weights, found = by_label * self.layout.weight, np.zeros(scores.shape)
        for rows in filter(len, self.layout.members):
            found[:, rows] = placements(scores.take(rows, 1), *weights.take(rows, 1))
        return np.asarray(found * by_label[:, None])

    def finish(self, by_row: Floats | None) -> Pass:
        """`by_row` holds each row's terms, averaged over seeds. Only clusters need it."""
        layout, terms, totals = self.layout, self.terms, np.concatenate(self.totals, axis=1)
        n_seeds, label_weights = totals.shape[1], layout.cell_weight.reshape(-1, 2)[:-1]
        self.unit_sums /= n_seeds
        units = terms.complete(self.unit_sums.T, layout.unit_weight)
        del self.unit_sums
        products = layout.cross_products(units)
        over_seeds = (self.products - n_seeds * products[..., :2, :2]) / max(n_seeds - 1, 1)
        row_products = products[:, 0]
        if by_row is not None and layout.clustered:
            row_products = np.array([own @ own.T for own in (by_row.take(rows, 1) for rows in layout.members)])
        sums = SufficientStatistics(
            to_reference=layout.partition.reference - np.arange(layout.n_domains),
            counts=layout.counts,
            label_weights=label_weights,
            per_seed=terms.complete(totals.T, label_weights.T[:, None]).T,
            products=products,
            seed_products=terms.loadings @ over_seeds @ terms.loadings.T,
            row_products=row_products,
        )
        return Pass(terms, layout, sums, units)


class _CompiledSums(_Sums):
    """The same sums, from the kernel."""

    def __init__(self, layout: Layout, terms: Terms) -> None:
        super().__init__(layout, terms)
        self.scratch = np.zeros((layout.n_units, 2))

    def _totals(self, block: _Block) -> Floats:
        from realgap.stats.sums import kernel

        layout, totals = self.layout, np.empty((self.layout.n_domains, len(block.scores), 2))
        arrangement = layout.rows, layout.starts, layout.pairs, layout.pair_starts
        work = kernel.Work(*arrangement, self.scratch, self.unit_sums, totals, self.products)
        if block.ranking:
            kernel.add_placements(*block.ranking, layout.cell_weight, work)
        else:
            kernel.add_values(block.values, work)
        return totals
