"""A numeric column as an attribute, cut into ranges."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from realgap.data.column import Column
from realgap.data.groups import MOST_GROUPS, take_rows
from realgap.data.numbers import to_numbers
from realgap.data.predictions import MISSING, Attribute
from realgap.errors import RealgapError


def to_ranges(column: Column, edges: Sequence[float]) -> Attribute:
    """One group per range that has rows. A range includes its lower edge."""
    cuts = _checked(column.name, edges)
    names = [np.format_float_positional(cut, trim="-") for cut in cuts]
    groups = (f"<{names[0]}", *(f"{low} to <{high}" for low, high in pairwise(names)), f"{names[-1]}+")
    numbers = to_numbers(column)
    # In the column's own precision, so that a float32 0.7 is not below an edge of 0.7.
    codes = np.array(cuts, dtype=numbers.dtype).searchsorted(numbers, side="right").astype(np.int32)
    codes[np.isnan(numbers)] = len(groups)
    return take_rows(Attribute(column.name, (*groups, MISSING), codes, (True,) * len(groups) + (False,)))


def _checked(name: str, edges: Sequence[float]) -> list[float]:
    try:
        cuts = np.atleast_1d(np.asarray(edges, dtype=np.float64))
    except (TypeError, ValueError):
        cuts = np.empty(0)
    if cuts.ndim == 1 and 0 < len(cuts) < MOST_GROUPS and np.isfinite(cuts).all() and all(np.diff(cuts) > 0):
        return [float(cut) for cut in cuts]
    raise RealgapError(f'--bins for "{name}" needs finite numbers in rising order, such as {name}=18,65.')
