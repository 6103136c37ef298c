"""The vectors and labels of one part of the split, laid out for matrix products."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from realgap.data.load.embeddings import Embeddings

_ALIGNMENT = 16


@dataclass(frozen=True, eq=False)
class PackedPart:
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
