"""A part on its device, as the batches that heads are trained and judged on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from realgap.training.text import aggregate
from realgap.training.text.aggregate import Slots
from realgap.training.text.devices import products
from realgap.training.text.parts import PackedPart
from realgap.training.text.recipe import C, Recipe


@dataclass(frozen=True)
class Batch:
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
