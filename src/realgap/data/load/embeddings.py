"""The vectors of each row's chunks of text."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.tables.failures import reading
from realgap.data.tables.sources import existing_file
from realgap.errors import RealgapError

_NUMBERS_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class Embeddings:
    slots: NDArray[np.int64]
    """Rows × chunks: the numbers of a row's vectors, followed by -1 for each that it lacks."""
    fetch: Callable[[NDArray[np.int64]], NDArray[Any]]
    """From some of those numbers to the vectors, which may lie on disk."""


def open_array(source: Any) -> NDArray[Any]:
    """The user's own vectors, as rows × chunks × width."""
    if isinstance(source, str | os.PathLike):
        with reading(path := existing_file(os.fspath(source)), "a .npy file of numbers", "Save it with numpy.save."):
            source = np.lib.format.open_memmap(path, "r")
    try:
        array = np.asarray(source)
    except (ValueError, TypeError, RuntimeError):
        raise RealgapError(
            "--embeddings must be one NumPy array, with short rows filled up by chunks of zeros."
        ) from None
    if array.ndim not in (2, 3) or array.dtype.kind not in "fiu" or not array.size:
        raise RealgapError(
            f"--embeddings must be numbers in rows x chunks x width, or rows x width, not {array.dtype.name} "
            f"of shape {array.shape}."
        )
    return array if array.ndim == 3 else array[:, None]


def from_array(array: NDArray[Any], chunks: int, keep: str) -> Embeddings:
    """The first or last `chunks` of each row. A chunk of zeros, or of NaN, is an unused slot."""
    n, width, step = *array.shape[:2], max(1, _NUMBERS_AT_ONCE // array[0].size)
    used = np.empty((n, width), bool)
    for start in range(0, n, step):
        block = array[start : start + step]
        size, blank = abs(block).max(axis=2).astype(np.float64), np.isnan(block).all(axis=2)
        if (bad := ~(size < 1e15) & ~blank).any():
            row = start + bad.any(axis=1).argmax() + 1
            raise RealgapError(f"--embeddings has a value that is NaN, infinite or over 1e15 in row {row}.")
        used[start : start + step] = size > 0
    rank = used.cumsum(axis=1) if keep == "first" else used[:, ::-1].cumsum(axis=1)[:, ::-1]
    used &= rank <= chunks
    numbers = np.where(used, np.arange(n * width).reshape(n, width), -1)
    slots = np.take_along_axis(numbers, np.argsort(~used, axis=1, kind="stable"), axis=1)[:, :chunks]
    return Embeddings(slots, lambda wanted: array[np.divmod(wanted, width)])
