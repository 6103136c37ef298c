"""Pandas objects whose indexes list the same rows in different orders.

Arrays are matched by position. That is right for a series too unless its index has the labels of another's in another
order. It is then aligned if that is surely what is meant, and refused if not.
"""

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from realgap.data.columns.arrays import is_pandas
from realgap.errors import RealgapError


def align(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments with each pandas object in the order of the first that has its labels."""
    indexes: dict[str, Any] = {}
    moved: list[tuple[str, str]] = []
    unindexed: list[str] = []

    def in_order(name: str, values: Any) -> Any:
        if not _is_indexed(values):
            unindexed.append(name)
            return values
        for first, index in indexes.items():
            if index.equals(values.index):
                return values
            if _are_same_rows(name, values.index, first, index):
                moved.append((name, first))
                return values.iloc[values.index.get_indexer(index)]
        indexes.setdefault(name if name not in indexes else f"{name} {len(indexes) + 1}", values.index)
        return values

    aligned = {name: _each_array(name, values, in_order) for name, values in arguments.items()}
    if moved and (unindexed or len(indexes) > 1):
        other = (unindexed or [name for name in indexes if name != moved[0][1]])[0]
        raise _ambiguous(*moved[0], f"and {other} could follow either")
    return aligned


def _each_array(name: str, values: Any, change: Callable[[str, Any], Any]) -> Any:
    """An argument with each array in it changed. A column's name is no array."""
    if isinstance(values, Mapping):
        return {key: _each_array(f'"{key}"', each, change) for key, each in values.items()}
    if isinstance(values, list | tuple) and values and (_is_indexed(values[0]) or _is_indexed(values[-1])):
        return [_each_array(name, each, change) for each in values]
    return values if values is None or isinstance(values, str | Integral) else change(name, values)


def _is_indexed(values: object) -> bool:
    return is_pandas(values, "Series", "DataFrame")


def _are_same_rows(name: str, index: Any, first: str, order: Any) -> bool:
    """Whether two unequal indexes are one in two orders. If that leaves the rows' match in doubt, it is an error."""
    if len(index) != len(order) or index.nlevels != order.nlevels:
        return False
    shared, is_fresh = index.isin(order), _is_fresh(index) or _is_fresh(order)
    if shared.all() and order.isin(index).all():
        if is_fresh:
            raise _ambiguous(name, first, "but one of the two only counts from 0, as a new or reset index does")
        if not index.is_unique:
            raise _ambiguous(name, first, "and its labels repeat")
        return True
    if shared.any() and not is_fresh:
        raise RealgapError(
            f"The indexes of {name} and {first} share only some of their labels, so they may be different rows. "
            "Select the same rows for both or, if they do match by position, pass .to_numpy()."
        )
    return False


def _is_fresh(index: Any) -> bool:
    """Whether it is 0, 1, 2 and so on, which pandas gives to anything without labels."""
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def _ambiguous(name: str, first: str, why: str) -> RealgapError:
    return RealgapError(
        f"The index of {name} has the labels of that of {first} in another order, {why}. If rows with the same label "
        "belong together, join them into one frame. If they match by position, pass .to_numpy()."
    )
