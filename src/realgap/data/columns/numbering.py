"""Whole numbers that only number the rows, told from measurements whatever their column is called."""

import numpy as np
from numpy.typing import NDArray

_FEWEST_TIES = 10
"""A measurement that should have so many ties by chance has none about once in 20,000 columns."""
_NEAR = 10
"""Values no further apart than this show how crowded their neighbourhood is."""
_EVEN = 0.15
"""The most by which evenly spread values stray from a straight line, as a share of their range."""
_FEW_CHANGES = 0.02
"""Of the changes of label that a random order gives. A feature with an AUC of 0.99 gives several times as many."""


def number_the_rows(numbers: NDArray[np.float64]) -> bool:
    """Whether distinct whole numbers are too crowded to differ by chance, or count evenly up or down the table."""
    ranked = np.sort(numbers)
    steps = np.diff(ranked)
    if (steps == steps[0]).all():
        return True
    # Two independent values are equal half as often as they are any given small distance apart.
    near = (np.searchsorted(ranked, ranked + _NEAR, "right") - np.arange(1, len(ranked) + 1)).sum()
    if near / (2 * _NEAR) >= _FEWEST_TIES:
        return True
    in_order = (numbers == ranked).all() or (numbers == ranked[::-1]).all()
    return bool(in_order and abs(ranked - np.linspace(ranked[0], ranked[-1], len(ranked))).max() < _EVEN * steps.sum())


def sort_the_labels(numbers: NDArray[np.float64], label: NDArray[np.bool_]) -> bool:
    """Whether in their order the labels fall into a few blocks, as in a table that was once sorted by its label."""
    by_chance = 2 * label.sum() * (~label).sum() / len(label)
    changes = np.count_nonzero(np.diff(label[np.argsort(numbers)]))
    return bool(by_chance >= _FEWEST_TIES and changes <= max(2, _FEW_CHANGES * by_chance))
