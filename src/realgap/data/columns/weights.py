"""A column as sampling weights."""

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.column import Column
from realgap.data.columns.numbers import to_numbers
from realgap.errors import RealgapError

_HEAVIEST = 1e299


def to_weights(column: Column) -> NDArray[np.float64]:
    """Finite weights, none negative and not all zero, in memory of their own."""
    weights = to_numbers(column).astype(np.float64)
    for problem, bad in (("blank", np.isnan(weights)), ("negative", weights < 0), ("infinite", weights == np.inf)):
        if bad.any():
            raise RealgapError(
                f'The weight in column "{column.name}" is {problem} in {column.locate(bad)}. '
                "Give every row its weight, or remove the rows that have none."
            )
    if (huge := weights > _HEAVIEST).any():
        raise RealgapError(
            f'The weight in column "{column.name}" is too large to add up in {column.locate(huge)}. '
            "Divide all weights by the same number, which changes no verdict."
        )
    if not weights.any():
        raise RealgapError(f'Every weight in column "{column.name}" is 0. Correct them, or omit --weight.')
    return weights
