"""Telling data from the patterns that people type, such as `[0, 0, 1, 1] * 30`, which repeat without being copies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.clusters.likeness import VERY_SURE, ranked

FEWEST_ROWS = 30
"""A shorter run cannot be told from a pattern."""
_FEWEST_CHANGES = 10
_LONGEST_PERIOD = 128
_LOOKED_AT = 4_000


def irregular_codes(codes: NDArray[Any]) -> bool:
    """Whether a sequence of groups or labels is not sorted, periodic or counting up."""
    codes = codes[:_LOOKED_AT]
    return len(codes) >= FEWEST_ROWS and _unpredictable(codes) and _unpredictable(np.diff(codes))


def bits_per_row(columns: Sequence[NDArray[Any]]) -> float:
    """The most information in a row of any irregular column, by the chance that two rows match. 0 without one."""
    richest = next(filter(irregular_codes, sorted(columns, key=_chance_of_a_match)), None)
    return 0 if richest is None else float(-np.log2(_chance_of_a_match(richest)))


def _chance_of_a_match(codes: NDArray[Any]) -> float:
    shares = np.unique_counts(codes).counts / len(codes)
    return float(shares @ shares)


def _unpredictable(codes: NDArray[Any]) -> bool:
    """Whether no earlier row foretells a row much better than chance does."""
    lags = range(1, min(_LONGEST_PERIOD, len(codes) // 2) + 1)
    misses = [np.count_nonzero(codes[lag:] != codes[:-lag]) / (len(codes) - lag) for lag in lags]
    foretold = min(misses) == 0 or min(misses[: len(codes) // 4]) <= (1 - _chance_of_a_match(codes)) / 2
    return bool(misses[0] * len(codes) >= _FEWEST_CHANGES and not foretold)


def irregular_numbers(numbers: NDArray[Any]) -> bool:
    """Whether numbers move in steps of many sizes, as those from a grid or from `i % 7` do not."""
    steps = np.diff(numbers[np.isfinite(numbers)][: 2 * FEWEST_ROWS].astype(np.float64))
    return len(steps) >= FEWEST_ROWS - 1 and len(np.unique(steps.round(6))) > len(steps) / 2


def go_together(one: NDArray[Any], other: NDArray[Any], cells: NDArray[Any]) -> bool:
    """Whether two runs' scores rise and fall together from one row to the next of the same label and groups."""
    order = np.argsort(cells[:_LOOKED_AT], kind="stable")
    if not irregular_numbers(one[order]):
        return False
    same_cell = cells[order][1:] == cells[order][:-1]
    steps = [np.diff(ranked(scores[order]).values)[same_cell] for scores in (one, other)]
    products = np.nan_to_num(np.sign(steps[0]) * np.sign(steps[1]))
    is_sorted = abs(np.nansum(np.sign(steps[0]))) > len(products) / 2
    return bool(not is_sorted and products.sum() >= VERY_SURE * np.sqrt(max(1, len(products))))
