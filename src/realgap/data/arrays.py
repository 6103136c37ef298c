"""NumPy arrays, lists and other libraries' series as Polars series."""

from contextlib import suppress
from operator import length_hint
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.column import packed_text
from realgap.errors import RealgapError
from realgap.limits import check_size

_PYTHON_TYPES = {int: pl.Int64, float: pl.Float64, bool: pl.Boolean}
_BLANK_TYPES = ("NoneType", "NAType", "NaTType")


def to_series(values: Any, name: str) -> pl.Series:
    """One value per row, taken by position: a pandas index is ignored."""
    check_size(f'"{name}"', "rows", length_hint(values) if getattr(values, "ndim", 1) else 0)
    if isinstance(values, pl.Series):
        return _from_objects(values.to_numpy()) if values.dtype == pl.Object else values
    if nw.dependencies.is_pandas_like_series(values):
        return _from_pandas(values)
    if hasattr(values, "null_count"):  # Arrow, whose integers NumPy would turn into floats around a null
        return pl.Series(values)
    array = to_array(values, object if isinstance(values, list | tuple) else None)
    if array.ndim != 1:
        raise RealgapError(f'"{name}" must be a column name or one value per row, not an array of shape {array.shape}.')
    if array.dtype.kind in "biuf":
        return pl.Series(array.astype(array.dtype.newbyteorder("="), copy=False))
    return _from_text(array) if array.dtype.kind == "U" else _from_objects(array.astype(object, copy=False))


def to_array(values: Any, dtype: type | None = None) -> NDArray[Any]:
    """Like `np.asarray`, but a masked cell becomes a blank instead of showing what lies under it."""
    if hasattr(values, "recordmask"):
        return np.where(values.mask, np.array(None), values.data)
    return np.asarray(values, dtype=dtype)


def _from_pandas(series: Any) -> pl.Series:
    """Needs no PyArrow."""
    if series.dtype.name == "category":
        levels = _as_text([*series.cat.categories, None])
        kind = pl.Enum(levels.drop_nulls().unique(maintain_order=True)) if series.cat.ordered else pl.Categorical()
        return levels.cast(kind).gather(series.cat.codes.to_numpy().astype(np.int64))
    if series.dtype.kind not in "biuf":
        codes, uniques = series.factorize()
        return packed_text(_as_text([*uniques, None]), codes)
    if not hasattr(series.dtype, "numpy_dtype"):
        return to_series(series.to_numpy(), str(series.name))
    filled = pl.Series(series.to_numpy(dtype=series.dtype.numpy_dtype, na_value=series.dtype.numpy_dtype.type(0)))
    return filled.set(pl.Series(series.isna().to_numpy()), None)


def _from_objects(array: NDArray[np.object_]) -> pl.Series:
    items = array.tolist()
    with suppress(TypeError, ValueError):
        return pl.Series(items, dtype=pl.String) if isinstance(items[0] if items else "", str) else _typed(items)
    return _as_text(items)


def _typed(items: list[Any]) -> pl.Series:
    """Values of one plain type as that type. A mixture stays text, so that no long id is rounded."""
    kind, *others = set(map(type, items)) - {type(None)} or {float}
    with suppress(OverflowError):
        if not others and kind in _PYTHON_TYPES:
            return pl.Series(items, dtype=_PYTHON_TYPES[kind])
    return _as_text(items)


def _as_text(items: list[Any]) -> pl.Series:
    return pl.Series(list(map(_text, items)), dtype=pl.String)


def _text(item: object) -> str | None:
    if type(item).__name__ in _BLANK_TYPES:
        return None
    return item.decode(errors="replace") if isinstance(item, bytes) else str(item)


def _from_text(array: NDArray[np.str_]) -> pl.Series:
    """Converts each distinct string once, having told them apart by a 64-bit hash: several times faster."""
    letters = np.ascontiguousarray(array).view(np.uint32).reshape(len(array), array.itemsize // 4)
    multipliers = np.random.default_rng(0).integers(2**64, size=letters.shape[1], dtype=np.uint64)
    hashes = pl.Series(np.einsum("ij,j", letters, multipliers))
    uniques = hashes.unique().sort()
    codes = uniques.search_sorted(hashes).to_numpy()
    examples = np.empty(len(uniques), dtype=np.intp)
    examples[codes] = np.arange(len(codes))
    return packed_text(pl.Series(array[examples], dtype=pl.String), codes)
