"""Passes over the scores, a block of seeds at a time. Each block is sorted once for all partitions."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice, pairwise, product, repeat, starmap

import numpy as np

from realgap.metrics.formulas import Placements, Resampled, Terms
from realgap.stats.arrays import Floats, Ints, blocks, divide
from realgap.stats.sample import Partition, Sample
from realgap.stats.sums.layout import Layout
from realgap.stats.sums.sufficient import SufficientStatistics
from realgap.stats.sums.terms import Block, prepare, within_domains
from realgap.stats.tails import Tails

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
    def block_of(terms: Terms, number: int) -> Block:
        return prepare(sample, terms, seed_blocks[number], rows, large=large)

    with ThreadPoolExecutor(4) as pool:
        # A partition takes its blocks in order, so the result does not depend on the threads.
        threaded = len(label) * len(sample.seed_index) > BLOCK // 8
        threaded &= not any(isinstance(terms, Resampled) for terms in all_terms)  # a user's code may not bear threads
        each = pool.map if threaded else map
        while batch := list(islice(pending, max(2, BATCH // len(label)))):
            steps = product(all_terms, range(len(seed_blocks)))
            prepared = (
                _one_ahead(pool.submit(block_of, *step) for step in steps) if threaded else starmap(block_of, steps)
            )
            layouts = list(each(Layout, batch, repeat(label), repeat(weight), repeat(cluster)))
            for terms in all_terms:
                running = [(_CompiledSums if large else _Sums)(layout, terms) for layout in layouts]
                for block in islice(prepared, len(seed_blocks)):
                    list(each(_Sums.add, running, repeat(block)))
                yield from each(_Sums.finish, running)
            del layouts, running


def _one_ahead(futures: Iterator[Future[Block]]) -> Iterator[Block]:
    """Each block, while the next is being prepared. The first is begun at once."""
    return (this.result() for this, _ in pairwise(chain([next(futures)], futures, [Future()])))


class _Sums:
    """The running sums of one partition's varying terms."""

    def __init__(self, layout: Layout, terms: Terms) -> None:
        self.layout, self.terms = layout, terms
        self.unit_sums = np.zeros((layout.n_units, 2))
        self.products = np.zeros((layout.n_domains, 2, 2, 2))
        self.totals: list[Floats] = []
        self.doubts = np.zeros(layout.n_domains, int)
        self.row_sums: Floats | int = 0
        """The varying terms of each row. Only clusters need them, and placements do without."""

    def add(self, block: Block) -> None:
        if not block.ranking and block.values is None:
            block = replace(block, values=within_domains(self.terms, block, self.layout, self.doubts))
        if self.layout.clustered and block.values is not None and not isinstance(self.terms, Placements):
            self.row_sums += block.values.sum(axis=1)
        self.totals.append(self._totals(block))

    def _totals(self, block: Block) -> Floats:
        """Add a block to the running sums, and give its totals: domains × seeds × 2."""
        layout = self.layout
        assert block.values is not None
        units = layout.units.sum(block.values * layout.weight).swapaxes(0, 1)
        self.unit_sums += units.sum(axis=0).T
        self.products += layout.cross_products(units).sum(axis=2)
        return np.array([own.sum(axis=-1) for own, _, _ in layout.by_domain(units)])

    def finish(self) -> Pass:
        layout, terms, totals = self.layout, self.terms, np.concatenate(self.totals, axis=1)
        n_seeds, label_weights = totals.shape[1], layout.cell_weight.reshape(-1, 2)[:-1]
        self.unit_sums /= n_seeds
        units = terms.complete(self.unit_sums.T, layout.unit_weight)
        del self.unit_sums
        products = layout.cross_products(units)
        over_seeds = (self.products - n_seeds * products[..., :2, :2]) / max(n_seeds - 1, 1)
        row_products = products[:, 0]
        if isinstance(self.row_sums, np.ndarray):
            by_row = terms.complete(self.row_sums / n_seeds, np.stack([layout.label, ~layout.label]))
            row_products = layout.row_products(by_row * layout.weight)
        elif layout.clustered:
            row_products = placements_by_row(layout.squared_weights, row_products, label_weights)
        sums = SufficientStatistics(
            to_reference=layout.partition.reference - np.arange(layout.n_domains),
            counts=layout.counts,
            label_weights=label_weights,
            per_seed=terms.complete(totals.T, label_weights.T[:, None]).T,
            products=products,
            seed_products=terms.loadings @ over_seeds @ terms.loadings.T,
            row_products=row_products,
            ranking_products=np.zeros((layout.n_domains, 3, 4, 4)),
            size_powers=layout.size_powers,
            tails=self._tails(units, totals.mean(axis=1)) if terms.is_skewed else Tails.blank(layout.n_domains),
            doubts=self.doubts,
        )
        return Pass(terms, layout, sums, units)

    def _tails(self, units: Floats, totals: Floats) -> Tails:
        """Of the ratio of the two varying terms."""
        influence = np.zeros(self.layout.n_units)
        for (start, end), (numerator, denominator) in zip(pairwise(self.layout.starts), totals, strict=True):
            if denominator > 0:
                influence[start:end] = np.array([1, -numerator / denominator]) / denominator @ units[:2, start:end]
        return self.layout.tails(influence)


def placements_by_row(squared_weights: Floats, products: Floats, label_weights: Floats) -> Floats:
    """The rows' products with their weights, for placements, which are known by unit only: each row has its unit's."""
    per_case = divide(1.0, label_weights, 0)[:, None]
    placed = divide((per_case @ products[:, :2, 2:])[:, 0], (per_case @ products[:, 2:, 2:])[:, 0], 0)
    found, own, weights = np.zeros_like(products), [0, 1], [2, 3]
    found[:, weights, weights] = squared_weights
    found[:, own, weights] = found[:, weights, own] = placed * squared_weights
    return found


class _CompiledSums(_Sums):
    """The same sums, from the kernel."""

    def __init__(self, layout: Layout, terms: Terms) -> None:
        super().__init__(layout, terms)
        self.scratch = np.zeros((layout.n_units, 2))

    def _totals(self, block: Block) -> Floats:
        from realgap.stats.sums import kernel

        layout, totals = self.layout, np.empty((self.layout.n_domains, len(block.scores), 2))
        arrangement = layout.rows, layout.starts, layout.pairs, layout.pair_starts
        work = kernel.Work(*arrangement, self.scratch, self.unit_sums, totals, self.products)
        if block.ranking:
            kernel.add_placements(*block.ranking, layout.cell_weight, work)
        else:
            kernel.add_values(block.values, work)
        return totals
