"""What an argument with two dimensions means: several columns, a row per row, or one column in batches.

Only the number of rows can tell these apart, so that is found first.
"""

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from realgap.data.columns.arrays import is_container, to_array, to_series
from realgap.data.columns.column import several_in_a_cell
from realgap.data.columns.numbers import as_floats
from realgap.data.columns.precision import as_doubles
from realgap.errors import RealgapError


class ClassArrays(NamedTuple):
    """A rows × classes array for each seed."""

    seeds: Sequence[NDArray[Any]]


def is_nested(values: object) -> bool:
    """Whether it is a list of arrays or lists, as opposed to one of values or of tensors without a dimension."""
    return isinstance(values, list | tuple) and len(values) > 0 and _has_length(values[0])


def count_rows(columns: list[Any], others: list[Any]) -> int | None:
    """The number of rows that the arguments show. `columns` are those that can only be one value per row."""
    dictionaries = [each for each in (*columns, *others) if isinstance(each, Mapping)]
    columns = columns + [values for each in dictionaries for values in each.values()]
    for values in (*columns, *others):
        if _has_length(values) and not is_nested(values):
            shape = getattr(values, "shape", None) or (len(values),)
            if hasattr(values, "columns") or len(shape) == 1:
                return int(shape[0])
            if 1 in shape:
                return int(max(shape))
    for values in filter(is_nested, columns):
        return sum(_lengths(values))
    for values in filter(is_nested, others):
        if len(set(lengths := _lengths(values))) > 1:
            return sum(lengths)
        if len(values) == 1 or all(isinstance(getattr(each, "name", None), str) for each in values):
            return lengths[0]
    return None


def join_batches(values: Any, rows: int | None, name: str) -> Any:
    """One value per row, from batches of them if that is what these are."""
    if not is_nested(values) or set(lengths := _lengths(values)) == {1}:
        return values
    if sum(lengths) != rows and len(values) == rows:
        raise several_in_a_cell(name)
    if not any(hasattr(batch, "shape") for batch in values):
        return [value for batch in values for value in (batch if _has_length(batch) else [batch])]
    batches = [np.atleast_1d(to_array(batch, name)) for batch in values]
    batches = [batch.reshape(-1) if batch.size == len(batch) else batch for batch in batches if len(batch)]
    if len({batch.shape[1:] for batch in batches}) != 1:
        raise RealgapError(f'The batches in "{name}" have different shapes. Give each one value per row.')
    return np.concatenate(_alike(batches))


def to_columns(values: Any, rows: int | None, name: str) -> list[Any]:
    """The columns in a list of them or in a rows × columns array. Anything else is one column."""
    if is_nested(values):
        if _are_columns(values, rows, name):
            return list(values)
        if len(values) == rows and len(set(_lengths(values))) == 1:
            return [list(column) for column in zip(*values, strict=True)]
        values = join_batches(values, rows, name)
    if getattr(values, "ndim", 1) != 2:
        return [values]
    array = to_array(values, name)
    return list(array if array.shape[1] == rows and len(array) != rows else array.T)


def to_matrix(values: Any, rows: int | None, name: str) -> Any:
    """Scores as an array with two dimensions, unless they are one model's, a value per row, or have a third."""
    if is_nested(values):
        lengths = _lengths(values)
        if set(lengths) == {rows} and all(map(_has_columns, values)):
            return _class_arrays([to_array(each, name) for each in values], rows, name)
        if _are_columns(values, rows, name) or (len(values) == rows and set(lengths) == {lengths[0]} != {1}):
            return _stacked(values, name)
        if sum(lengths) != rows and set(lengths) != {1}:
            raise RealgapError(
                f"The arrays in {name} have different numbers of rows from the label. Give each seed one value per "
                "row or, if they are batches, give them all."
            )
        values = join_batches(values, rows, name)
    if getattr(values, "ndim", 1) < 2:
        return values
    array = to_array(values, name)
    array = array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array
    if array.ndim > 2:
        return _class_arrays(list(array), rows, name)
    return array[:, 0] if array.shape[1] == 1 and len(array) == rows else array


def _has_columns(values: Any) -> bool:
    """Whether one seed has several values for each row."""
    if shape := getattr(values, "shape", None):
        return bool(len(shape) > 1 and shape[1] > 1)
    return is_nested(values) and len(values[0]) > 1


def _class_arrays(seeds: list[NDArray[Any]], rows: int | None, name: str) -> ClassArrays:
    if (
        len(shapes := {each.shape for each in seeds}) != 1
        or len(shape := shapes.pop()) != 2
        or rows not in shape
        or 0 in shape
    ):
        raise several_for_each_row(name)
    return ClassArrays(seeds if shape[0] == rows else [each.T for each in seeds])


def _are_columns(values: Sequence[Any], rows: int | None, name: str) -> bool:
    if rows is None:
        raise RealgapError(
            f"The arrays in {name} could be batches of rows, or columns. Join batches into one array, and pass "
            "columns as a dictionary."
        )
    return set(_lengths(values)) == {rows}


def _has_length(values: object) -> bool:
    return is_container(values) and not isinstance(values, Mapping | Set) and getattr(values, "ndim", 1) > 0


def _lengths(parts: Sequence[Any]) -> list[int]:
    """The rows in each. A last batch of one row may have been squeezed to a single value."""
    return [(getattr(part, "shape", None) or (len(part),))[0] if _has_length(part) else 1 for part in parts]


def _stacked(parts: Sequence[Any], name: str) -> NDArray[Any]:
    """Arrays or lists of one length as the rows of a matrix."""
    if all(isinstance(part, list) and set(map(type, part)) <= {float, int} for part in parts):
        with suppress(OverflowError):  # far quicker where there is a short list for each row
            return np.array(parts, np.float64)
    return np.stack(_alike([_flat(part, name) for part in parts]))


def _flat(values: Any, name: str) -> NDArray[Any]:
    """One seed's values."""
    if not hasattr(values, "shape"):
        return to_series(values, name).to_numpy()
    array = to_array(values, name)
    if array.size != len(array):
        raise several_for_each_row(name)
    return array.reshape(-1)


def _alike(arrays: list[NDArray[Any]]) -> list[NDArray[Any]]:
    """The arrays in one type, in which no number falls short of a threshold that it reached before."""
    if len({array.dtype for array in arrays}) == 1:
        return arrays
    kinds = {array.dtype.kind for array in arrays}
    if kinds <= set("biuf") and "f" in kinds:
        return [as_doubles(as_floats(array).reshape(-1)).reshape(array.shape) for array in arrays]
    return arrays if kinds <= set("biu") else [array.astype(object) for array in arrays]


def several_for_each_row(name: str) -> RealgapError:
    return RealgapError(
        f"Each seed in {name} has several values for each row. For a label of several classes, give seeds × rows × "
        "classes. For a yes or no, pass only the positive class's probability, which for logits is their softmax."
    )
