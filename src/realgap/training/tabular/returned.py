"""What a model returns, as one score for each row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.arrays import to_array
from realgap.data.columns.numbers import as_floats
from realgap.errors import RealgapError

_ROUNDING = 0.02
"""How far from 1 two probabilities may add up to. bfloat16 keeps under three digits."""


def to_scores(returned: Any, n_validation: int, n_test: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The validation scores and the test scores."""
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise RealgapError("The function must return two arrays: the validation scores and the test scores.")
    return _of_part(returned[0], n_validation), _of_part(returned[1], n_test)


def _of_part(returned: Any, n_rows: int) -> NDArray[Any]:
    scores = _numbers(returned)
    if not np.isfinite(scores).all():
        raise RealgapError("The model gave scores that are NaN or infinite.")
    if scores.shape == (n_rows, 2):
        return _of_second_class(scores)
    if scores.shape not in ((n_rows,), (n_rows, 1)):
        raise RealgapError(f"The model gave scores of shape {scores.shape} for {n_rows:,} rows.")
    return scores.ravel()


def _numbers(returned: Any) -> NDArray[Any]:
    if isinstance(returned, list | tuple) and returned and hasattr(returned[0], "detach"):  # a tensor for each row
        returned = [to_array(each, "scores") for each in returned]
    array = to_array(returned, "scores")
    try:
        return as_floats(array)
    except (TypeError, ValueError):
        raise RealgapError("The model gave scores that are not numbers.") from None


def _of_second_class(both: NDArray[Any]) -> NDArray[Any]:
    if (both < 0).any() or (abs(both.sum(axis=1) - 1) > _ROUNDING).any():
        raise RealgapError(
            "The model gave two scores for each row, which are not the probabilities of 0 and 1. If they are those "
            "classes' logits, return their softmax: the second logit alone is no score."
        )
    return both[:, 1].copy()
