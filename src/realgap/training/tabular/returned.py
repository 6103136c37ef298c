"""What a model gave for the validation and test rows, checked and in the form that a run stores."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.arrays import to_array
from realgap.data.columns.class_labels import index_type
from realgap.data.columns.numbers import as_floats
from realgap.errors import RealgapError
from realgap.training.tabular.data import TrainingData

_ROUNDING = 0.02
"""How far from 1 two probabilities may add up to. bfloat16 keeps under three digits."""

Parts = tuple[NDArray[Any], ...]
"""An array for the validation rows and one for the test rows."""


class Classified(NamedTuple):
    """An estimator's predicted classes, with its rows × classes scores."""

    predicted: Any
    scores: Any


def read_returned(returned: Any, data: TrainingData, trained_on: NDArray[np.intp]) -> tuple[Parts, Parts]:
    """Each row's score, predicted class or forecast; and the classes' scores, if there are any."""
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise RealgapError("The function must return two arrays: the validation scores and the test scores.")
    parts = list(zip(returned, (len(data.validation), len(data.test)), strict=True))
    if data.outcome != "multiclass":
        read = _score if data.outcome == "binary" else _one_per_row
        return tuple(read(_numbers(part), n_rows) for part, n_rows in parts), ()
    assert data.train.label is not None
    seen = np.unique(data.train.label[trained_on])
    predicted, scores = zip(*(_classes(part, n_rows, len(data.classes), seen) for part, n_rows in parts), strict=True)
    return predicted, () if any(each is None for each in scores) else scores


def _numbers(returned: Any) -> NDArray[Any]:
    if isinstance(returned, list | tuple) and returned and hasattr(returned[0], "detach"):  # a tensor for each row
        returned = [to_array(each, "scores") for each in returned]
    array = to_array(returned, "scores")
    try:
        numbers = as_floats(array)
    except (TypeError, ValueError):
        raise RealgapError("The model gave scores that are not numbers.") from None
    if not np.isfinite(numbers).all():
        raise RealgapError("The model gave scores that are NaN or infinite.")
    return numbers


def _one_per_row(numbers: NDArray[Any], n_rows: int) -> NDArray[Any]:
    if numbers.shape not in ((n_rows,), (n_rows, 1)):
        raise RealgapError(f"The model gave scores of shape {numbers.shape} for {n_rows:,} rows.")
    return numbers.ravel()


def _score(numbers: NDArray[Any], n_rows: int) -> NDArray[Any]:
    if numbers.shape != (n_rows, 2):
        return _one_per_row(numbers, n_rows)
    if (numbers < 0).any() or (abs(numbers.sum(axis=1) - 1) > _ROUNDING).any():
        raise RealgapError(
            "The model gave two scores for each row, which are not the probabilities of 0 and 1. If they are those "
            "classes' logits, return their softmax: the second logit alone is no score."
        )
    return numbers[:, 1].copy()


def _classes(
    returned: Any, n_rows: int, n_classes: int, seen: NDArray[np.int64]
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Each row's predicted class, and the classes × rows scores if the model gave them."""
    index = index_type(n_classes)
    if n_rows == 0:
        return np.empty(0, index), np.empty((n_classes, 0))
    if isinstance(returned, Classified):
        predicted, scores = _numbers(returned.predicted), _numbers(returned.scores)
    elif (numbers := _numbers(returned)).ndim == 2 and numbers.shape[1] > 1:
        predicted, scores = None, numbers
    else:
        predicted, scores = numbers, None
    by_class = None if scores is None else _by_class(scores, n_rows, n_classes, seen)
    if predicted is None:
        assert by_class is not None
        return by_class.argmax(axis=0).astype(index), by_class
    if not np.isin(predicted := _one_per_row(predicted, n_rows), np.arange(n_classes)).all():
        raise RealgapError(
            f"The model gave one number for each row, and not all are a class's index from 0 to {n_classes - 1}. "
            f"Return those, or a score for each of the {n_classes:,} classes."
        )
    return predicted.astype(index), by_class


def _by_class(scores: NDArray[Any], n_rows: int, n_classes: int, seen: NDArray[np.int64]) -> NDArray[Any]:
    """A model may have columns only for the classes that it has `seen`. The others get 0, or less than any score."""
    if scores.shape == (n_rows, n_classes):
        return np.ascontiguousarray(scores.T)
    if scores.shape != (n_rows, len(seen)):
        raise RealgapError(
            f"The model gave scores of shape {scores.shape} for {n_rows:,} rows and {n_classes:,} classes."
        )
    least = scores.min()
    by_class = np.full((n_classes, n_rows), 0 if least >= 0 else 2 * least, scores.dtype)
    by_class[seen] = scores.T
    return by_class
