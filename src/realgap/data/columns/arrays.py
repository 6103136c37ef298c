"""NumPy arrays, tensors, lists and other libraries' series as Polars series."""

import math
import sys
from collections.abc import Iterator, MappingView, Set
from contextlib import suppress
from enum import Enum
from itertools import islice
from operator import length_hint
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.column import packed_text, several_in_a_cell
from realgap.data.columns.precision import from_bfloat
from realgap.errors import RealgapError
from realgap.limits import MOST, check_size

_PYTHON_TYPES = {int: pl.Int64, float: pl.Float64, bool: pl.Boolean, str: pl.String}
_BLANK_TYPES = ("NoneType", "NAType", "NaTType", "MaskedConstant")


def to_series(values: Any, name: str) -> pl.Series:
    """One value per row, taken by position. An n × 1 array will do."""
    values = listed(values, name)
    if isinstance(values, pl.Series):
        check_size(f'"{name}"', "rows", len(values))
        return _from_objects(values.to_list(), name) if values.dtype == pl.Object else values
    if not hasattr(values, "toarray"):
        check_size(f'"{name}"', "rows", length_hint(values) if getattr(values, "ndim", 1) else 0)
    if is_pandas(values, "Index"):
        values = values.to_series()
    elif (pandas := sys.modules.get("pandas")) and isinstance(values, pandas.api.extensions.ExtensionArray):
        values = pandas.Series(values)
    if is_pandas(values, "Series"):
        return _from_pandas(values, name)
    if hasattr(values, "null_count") and is_container(values) and not hasattr(values, "columns"):
        return pl.Series(values)  # Arrow, whose integers NumPy would turn into floats around a null
    if isinstance(values, list | tuple):
        return _from_objects(list(values), name)
    array = to_array(values, name)
    if array.ndim > 1 and array.size == max(array.shape):
        array = array.reshape(-1)
    if array.ndim != 1:
        found = f"an array of shape {array.shape}" if array.ndim else f"a single {type(values).__name__}"
        raise RealgapError(f'"{name}" must be a column name or one value per row, not {found}.')
    return _from_numpy(array, name)


def listed(values: Any, name: str) -> Any:
    """A generator or a view of a dictionary as a list, and anything else as it is."""
    if isinstance(values, Iterator | MappingView):
        return list(islice(values, MOST["rows"] + 1))  # type: ignore[arg-type]
    if isinstance(values, Set):
        raise RealgapError(f'"{name}" is a set, which has no order and no repeats. Pass a list.')
    return values


def to_array(values: Any, name: str) -> NDArray[Any]:
    """Like `np.asarray`, but for tensors and sparse arrays too. A masked cell becomes a blank."""
    if hasattr(values, "toarray"):
        check_size(f'"{name}"', "scores", math.prod(values.shape))
        values = values.toarray()
    if hasattr(values, "recordmask") and values.dtype.names is None:
        blank = np.array(np.nan, values.dtype) if values.dtype.kind == "f" else np.array(None)
        return np.asarray(np.where(values.mask, blank, values.data))
    try:
        array = _from_tensor(values) if hasattr(values, "detach") else np.asarray(values)
    except (TypeError, ValueError, RuntimeError):
        raise RealgapError(f'"{name}" cannot be read as an array. Pass a NumPy array with one value per row.') from None
    return from_bfloat(array.astype(np.float32)) if array.dtype.name == "bfloat16" else array


def is_pandas(values: object, *classes: str) -> bool:
    """Whether it is of one of these classes, in pandas or a library like it. One that is not loaded has no objects."""
    loaded = filter(None, map(sys.modules.get, ("pandas", "modin.pandas", "cudf")))
    return any(isinstance(values, getattr(library, name)) for library in loaded for name in classes)


def is_container(item: object) -> bool:
    """Whether it holds values, as a list or an array does, and is not itself one."""
    return _is_container_type(type(item))


def _is_container_type(kind: type) -> bool:
    is_one_value = issubclass(kind, str | bytes | np.generic | Enum) or kind.__name__ in _BLANK_TYPES
    return hasattr(kind, "__len__") and not is_one_value


def _from_tensor(tensor: Any) -> NDArray[Any]:
    """A PyTorch tensor on any device, with or without a gradient."""
    tensor = tensor.detach().cpu().to_dense()
    kind = str(tensor.dtype)
    if "bfloat16" in kind:
        return from_bfloat(tensor.float().numpy())
    return np.asarray((tensor.float() if "float8" in kind else tensor).numpy())


def _from_numpy(array: NDArray[Any], name: str) -> pl.Series:
    if array.dtype.kind in "biuf":
        native = array.dtype.newbyteorder("=") if array.itemsize <= 8 else np.float64
        return pl.Series(array.astype(native, copy=False))
    if array.dtype.kind == "m":
        return pl.Series(array.astype("m8[us]"))
    if array.dtype.kind == "M":
        return pl.Series([None if np.isnat(each) else str(each) for each in array], dtype=pl.String)
    return _from_text(array) if array.dtype.kind == "U" else _from_objects(array.tolist(), name)


def _from_pandas(series: Any, name: str) -> pl.Series:
    """An ordered category becomes an Enum, which nothing else does."""
    if series.dtype.name == "category":
        levels = _as_text([*series.cat.categories, None])
        kind = pl.Enum(levels.drop_nulls().unique(maintain_order=True)) if series.cat.ordered else pl.Categorical()
        return levels.cast(kind).gather(series.cat.codes.to_numpy().astype(np.int64))
    if series.dtype.kind not in "biufm":
        with suppress(TypeError, NotImplementedError):  # cells that cannot be told apart, such as lists
            codes, uniques = series.factorize()
            if not any(map(is_container, uniques := list(uniques))):
                return packed_text(_as_text([*uniques, None]), codes)
        return _from_objects(series.tolist(), name)
    if series.dtype.kind == "m" or not hasattr(series.dtype, "numpy_dtype"):
        return to_series(series.to_numpy(), name)
    filled = pl.Series(series.to_numpy(dtype=series.dtype.numpy_dtype, na_value=series.dtype.numpy_dtype.type(0)))
    return filled.set(pl.Series(series.isna().to_numpy()), None)


def _from_objects(items: list[Any], name: str) -> pl.Series:
    """Values of one plain type as that type. A mixture stays text, so that no long id is rounded."""
    kinds = set(map(type, items)) - {type(None)} or {float}
    if any(map(_is_container_type, kinds)):
        return _from_objects([_only_value(item, name) for item in items], name)
    kind, *others = kinds
    with suppress(OverflowError, TypeError, UnicodeError):
        if kind in _PYTHON_TYPES and not others:
            return pl.Series(items, dtype=_PYTHON_TYPES[kind])
    if issubclass(kind, np.floating) and not others:
        return _from_numpy(np.array(items, kind), name)
    return _as_text(items)


def _only_value(cell: Any, name: str) -> Any:
    """The value in a cell such as [0.7] or a tensor of one number."""
    if not is_container(cell):
        return cell
    values = to_array(cell, name).reshape(-1) if hasattr(cell, "shape") else cell
    if not isinstance(values, list | tuple | np.ndarray) or len(values) > 1:
        raise several_in_a_cell(name)
    return _only_value(values[0], name) if len(values) else None


def _as_text(items: list[Any]) -> pl.Series:
    return pl.Series(list(map(_text, items)), dtype=pl.String)


def _text(item: object) -> str | None:
    if type(item).__name__ in _BLANK_TYPES:
        return None
    return (item if isinstance(item, bytes) else str(item).encode(errors="replace")).decode(errors="replace")


def _from_text(array: NDArray[np.str_]) -> pl.Series:
    """Arrow finds the distinct strings by their bytes, so each is converted once: several times faster."""
    import pyarrow as pa

    cells = [None, pa.py_buffer(np.ascontiguousarray(array))]
    coded = pa.Array.from_buffers(pa.binary(array.itemsize), len(array), cells).dictionary_encode()
    distinct = np.frombuffer(coded.dictionary.buffers()[1], array.dtype, len(coded.dictionary))
    return packed_text(_as_text(distinct.tolist()), pl.Series(coded.indices).to_numpy())
