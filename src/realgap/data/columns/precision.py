"""Floats of low precision as wider ones that still reach the thresholds that they are equal to.

In half precision 0.1 is stored as 0.09998, which a threshold of 0.1 would miss. So each value becomes the shortest
decimal that rounds to it, unless that is lower. It then reaches that decimal and its own exact value, and no two
values change their order.
"""

from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

_BFLOAT_DIGITS = 4
"""So many significant digits tell any two bfloat16 values apart."""
_FIRST_LOOK = 64


def from_half(numbers: NDArray[Any]) -> NDArray[np.float32]:
    """Values that are float16."""
    return np.asarray(_half_decimals()[numbers.astype(np.float16, copy=False).view(np.uint16)])


def from_bfloat(numbers: NDArray[np.float32]) -> NDArray[np.float32]:
    """Values that were bfloat16, which is the upper half of a float32."""
    return np.asarray(_bfloat_decimals()[numbers.view(np.uint32) >> 16])


def as_doubles(numbers: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    """The numbers as float64; the same array if they already are."""
    if numbers.dtype == np.float64:
        return numbers.astype(np.float64, copy=False)
    return np.asarray(np.maximum(numbers, pl.Series(numbers).cast(pl.String).cast(pl.Float64).to_numpy()))


def may_mix_precisions(matrix: NDArray[Any]) -> bool:
    """Whether some row of a matrix looks as if it had been stored in fewer bits."""
    if matrix.dtype not in (np.float32, np.float64):
        return False
    first = matrix[:, :_FIRST_LOOK]
    with np.errstate(over="ignore"):
        narrower = first.astype(np.float32 if matrix.dtype == np.float64 else np.float16)
    return bool(((narrower == first) | np.isnan(first)).all(axis=1).any())


@cache
def _half_decimals() -> NDArray[np.float32]:
    exact = np.arange(2**16, dtype=np.uint16).view(np.float16)
    with np.errstate(invalid="ignore"):
        return np.maximum(exact.astype(np.float32), exact.astype(str).astype(np.float32))


@cache
def _bfloat_decimals() -> NDArray[np.float32]:
    bits = np.arange(2**16, dtype=np.uint32)
    exact = (bits << 16).view(np.float32)
    shortest = exact.copy()
    with np.errstate(invalid="ignore", over="ignore"):
        for digits in range(_BFLOAT_DIGITS, 0, -1):
            decimal = np.array([float(f"{value:.{digits}g}") for value in exact.tolist()], np.float32)
            own = decimal.view(np.uint32)
            rounds_back = (own + 0x7FFF + (own >> 16 & 1)) >> 16 == bits  # to the nearest, and ties to even
            shortest[rounds_back] = decimal[rounds_back]
        return np.maximum(exact, shortest)
