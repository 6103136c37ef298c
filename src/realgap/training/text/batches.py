"""A part of the split as the batches that heads are trained and judged on, laid out for matrix products."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from realgap.data.load.embeddings import Embeddings
from realgap.training.text import aggregate
from realgap.training.text.aggregate import Slots
from realgap.training.text.devices import products
from realgap.training.text.recipe import C, Recipe

_ALIGNMENT = 16


class PackedPart(NamedTuple):
    """Rows lie in blocks, within which all have equally many chunks, so that nothing is padded."""

    vectors: NDArray[np.float32]
    """In each block, every row's first chunk, then every row's second, and so on. After a vector come a 1, which
    the bias multiplies, and zeros up to a round width."""
    width: int
    blocks: Sequence[tuple[slice, slice]]
    """Each one's stretch of `order`, and of `vectors`."""
    order: NDArray[np.intp]
    slots: NDArray[np.int64]
    """Chunks × rows: where each is in `vectors`, or -1."""
    signs: NDArray[np.float32]
    """Tasks × rows: 1 for a positive and -1 for a negative."""


def arrange(
    embeddings: Embeddings, rows: NDArray[np.intp], labels: NDArray[np.bool_], block: int, *, by_row: bool = False
) -> PackedPart:
    """These rows of the embeddings, with their labels as tasks × rows. `by_row` keeps each row's chunks together,
    which suits drawing rows at random and rules out taking whole blocks."""
    numbers = embeddings.slots[rows]
    counts, width = (numbers >= 0).sum(axis=1), embeddings.fetch(numbers[0, :1]).shape[1]
    order = np.argsort(counts, kind="stable")
    vectors = np.zeros((counts.sum(), (width // _ALIGNMENT + 1) * _ALIGNMENT), np.float32)
    vectors[:, width] = 1
    slots, blocks = np.full((counts.max(), len(rows)), -1), list(_blocks(counts, block))
    for among, chunks in blocks:
        own = order[among]
        n = counts[own[0]]
        vectors[chunks, :width] = embeddings.fetch(numbers[own, :n].ravel("C" if by_row else "F"))
        slots[:n, own] = np.arange(chunks.start, chunks.stop).reshape((-1, n), order="C" if by_row else "F").T
    return PackedPart(vectors, width, blocks, order, slots, np.where(labels, np.float32(1), np.float32(-1)))


def standardise(train: PackedPart, *others: PackedPart) -> None:
    """Give each feature a mean of 0 and an SD of 1 over the training chunks, in place."""
    pieces = [train.vectors[chunks, : train.width] for _, chunks in train.blocks]
    mean = sum(piece.sum(axis=0, dtype=np.float64) for piece in pieces) / len(train.vectors)
    spread = np.sqrt(sum(((piece - mean) ** 2).sum(axis=0) for piece in pieces) / len(train.vectors))
    for part in (train, *others):
        features = part.vectors[:, : part.width]
        features -= np.float32(mean)
        features /= np.where(spread > 1e-6 * abs(mean), spread, np.inf).astype(np.float32)  # a constant becomes 0


def _blocks(counts: NDArray[np.intp], most: int) -> Iterator[tuple[slice, slice]]:
    row = chunk = 0
    for n, total in zip(*(each.tolist() for each in np.unique(counts, return_counts=True)), strict=True):
        for done in range(0, total, step := max(1, most // n)):
            size = min(step, total - done)
            yield slice(row, row + size), slice(chunk, chunk + n * size)
            row, chunk = row + size, chunk + n * size


class Batch(NamedTuple):
    """Rows for each of some lanes. A lane is a set of heads that see the same rows at the same time."""

    vectors: Tensor
    """Lanes × chunks × width."""
    signs: Tensor
    """Lanes × heads × 1 × rows."""
    slots: Slots
    spread: Tensor | None = None
    """Unless they are in the slots' order: for each slot, which of the vectors it holds."""
    packed: Tensor | None = None
    """And for each vector, its slot."""

    def logits(self, weights: Tensor) -> Tensor:
        logits = _take(products(weights, self.vectors.mT), self.spread)
        return logits.view(*weights.shape[:2], -1, self.signs.shape[-1])

    def gradient(self, weights: Tensor) -> Tensor:
        """Of the loss summed over the rows, by the weights, which are lanes × heads × width."""
        by_slot = aggregate.gradient(self.logits(weights), self.signs, self.slots).flatten(2)
        return products(_take(by_slot, self.packed).to(self.vectors.dtype), self.vectors)


class Batches:
    def __init__(self, part: PackedPart, recipe: Recipe, device: torch.device, precision: str) -> None:
        self.part, self.recipe, self.device = part, recipe, device
        self.vectors = self._tensor(part.vectors).to(getattr(torch, precision))
        self.signs, self.order = self._tensor(part.signs), self._tensor(part.order)
        self._gathered = self.vectors.new_empty(0)

    def whole(self, tasks: Tensor) -> Iterator[Batch]:
        """Every row once, for one lane of heads with these tasks."""
        signs = self.signs[:, self.order]
        for rows, chunks in self.part.blocks:
            n = (chunks.stop - chunks.start) // (rows.stop - rows.start)
            yield Batch(self.vectors[None, chunks], signs[:, rows][tasks][:, :, None], Slots(self._mean_weight(n)))

    def shuffled(self, tasks: Tensor, orders: NDArray[np.int64], size: int) -> Iterator[Batch]:
        """Each lane's rows in its own order, `size` at a time."""
        signs = self.signs[tasks].gather(2, self._tensor(orders)[:, None].expand(*tasks.shape, -1))[:, :, None]
        slots = self.part.slots.T[orders]
        for start in range(0, orders.shape[1], size):
            yield self._batch(slots[:, start : start + size], signs[..., start : start + size])

    def _batch(self, slots: NDArray[np.int64], signs: Tensor) -> Batch:
        """`slots` is lanes × rows × chunks. Vectors are gathered in that order, and logits come chunks × rows."""
        lanes, n_rows, most = slots.shape
        if slots.min() >= 0:
            spread, packed = (
                self._tensor(np.arange(n_rows * most).reshape(-1, n).T.reshape(1, -1)) for n in (most, n_rows)
            )
            return Batch(self._gather(slots.reshape(lanes, -1)), signs, Slots(self._mean_weight(most)), spread, packed)
        counts = (slots >= 0).sum(axis=2)[:, None]
        slots = slots[..., : (most := counts.max())].reshape(lanes, -1)
        # Only real chunks are multiplied. Each lane is filled up with empty slots, whose gradient is 0.
        chosen = np.argsort(slots < 0, axis=1, kind="stable")[:, : -(-counts.sum(axis=2).max() // 16) * 16]
        present = np.arange(most)[:, None] < counts
        weight = self._tensor((present * self._mean_weight(counts))[:, None].astype(np.float32))
        absent = self._tensor(np.where(present, np.float32(0), np.float32(-np.inf))[:, None])
        spread = ((counts.cumsum(axis=2) - counts + np.arange(most)[:, None]) * present).reshape(lanes, -1)
        packed = chosen % most * n_rows + chosen // most
        vectors = self._gather(np.take_along_axis(slots, chosen, axis=1).clip(0))
        return Batch(vectors, signs, Slots(weight, absent), self._tensor(spread), self._tensor(packed))

    def _gather(self, chunks: NDArray[np.int64]) -> Tensor:
        """Into the memory of the batch before, which is still in the cache."""
        out = self._gathered.resize_(chunks.size, self.vectors.shape[1])
        return torch.index_select(self.vectors, 0, self._tensor(chunks.ravel()), out=out).view(*chunks.shape, -1)

    def _mean_weight(self, counts: Any) -> Any:
        return self.recipe.chunks / C / counts if self.recipe.fixed_n else 1 / C

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device)


def _take(values: Tensor, index: Tensor | None) -> Tensor:
    return values if index is None else values.gather(2, index[:, None].expand(*values.shape[:2], -1))
