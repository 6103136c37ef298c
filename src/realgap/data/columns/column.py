"""One column of the user's data, not yet given a meaning."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.errors import RealgapError

_PACKED_TEXT = "realgap text"
_MANY_ROWS, _FEW_VALUES = 10_000, 20


@dataclass(frozen=True, eq=False)
class Column:
    """Cells as they were read, with what it takes to interpret them and to point at a bad one."""

    name: str
    values: pl.Series
    missing: frozenset[str] = frozenset()
    """The keys of the values that the user calls blank."""
    semicolons: bool = False
    """Whether it comes from a file with semicolons, where 1.234 may be over a thousand."""
    start: int = 0
    """How many rows of the table come before it."""
    rows: NDArray[np.intp] | None = None
    """Which of the rows that were read it still holds, if not all."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", _plain(self.values, self.name))

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: NDArray[np.intp]) -> Self:
        """The given rows, which keep their numbers in messages."""
        return replace(self, values=self.values.gather(rows), rows=rows if self.rows is None else self.rows[rows])

    def locate(self, bad: NDArray[np.bool_]) -> str:
        """Where the marked cells are, in words that give nothing of their content away."""
        first, total = int(bad.argmax()), int(np.count_nonzero(bad))
        row = self.start + (first if self.rows is None else int(self.rows[first])) + 1
        return f"data row {row}" + (f" (and {total - 1:,} more)" if total > 1 else "")

    @cached_property
    def distinct(self) -> tuple[pl.Series, NDArray[Any]]:
        """The distinct values as text, and each row's index into them. Null is always the last."""
        values = self.values
        if values.dtype.is_integer() and (counted := _count_small_numbers(values)):
            return counted
        if values.dtype == pl.String:
            values = _as_enum(values)
        if isinstance(values.dtype, pl.Categorical) and is_packed_text(values):
            uniques, codes = values.dtype.categories.to_series(), values.to_physical()
        elif isinstance(values.dtype, pl.Enum):
            uniques, codes = values.dtype.categories, values.to_physical().cast(pl.UInt32)
        else:
            values = values.cast(pl.UInt8) if values.dtype == pl.Null else values
            uniques = values.unique().drop_nulls()
            uniques = uniques.gather(uniques.to_physical().arg_sort())
            codes = uniques.to_physical().search_sorted(values.to_physical())
        if values.has_nulls():
            codes = codes.set(values.is_null(), len(uniques))
        return uniques.cast(pl.String).extend_constant(None, 1), codes.to_numpy()


def _as_enum(text: pl.Series) -> pl.Series:
    """A sample of a long column nearly always has all of a few values, which saves a pass over it."""
    if len(text) > _MANY_ROWS * _FEW_VALUES:
        seen = text.gather_every(len(text) // _MANY_ROWS).unique().drop_nulls()
        if len(seen) <= _FEW_VALUES:
            coded = text.cast(pl.Enum(seen), strict=False)
            if coded.null_count() == text.null_count():
                return coded
    return text.cast(pl.Enum(text.unique().drop_nulls()))


def _count_small_numbers(values: pl.Series) -> tuple[pl.Series, NDArray[Any]] | None:
    """As `Column.distinct`, for many whole numbers from 0, which are quicker to count than to sort."""
    if len(values) < _MANY_ROWS or values.has_nulls() or values.dtype in (pl.Int128, pl.UInt128):
        return None
    if (numbers := values.to_numpy()).min() < 0 or numbers.max() >= _MANY_ROWS:
        return None
    occurs = np.bincount(numbers.astype(np.intp, copy=False)) > 0
    codes = numbers if occurs.all() and numbers.dtype != np.uint64 else (occurs.cumsum(dtype=np.int32) - 1)[numbers]
    return pl.Series(np.flatnonzero(occurs)).cast(pl.String).extend_constant(None, 1), codes


def _plain(values: pl.Series, name: str) -> pl.Series:
    """One number or word in each cell: a list of one is its value, bytes are text and a duration is days."""
    if isinstance(values.dtype, pl.List | pl.Array):
        cells = values.arr.to_list() if isinstance(values.dtype, pl.Array) else values
        if (cells.list.len() > 1).any():
            raise several_in_a_cell(name)
        return _plain(cells.list.first(), name)
    if values.dtype.is_nested():
        raise several_in_a_cell(name)
    if values.dtype == pl.Binary:
        return pl.Series([cell if cell is None else cell.decode(errors="replace") for cell in values], dtype=pl.String)
    return values.dt.total_days(fractional=True) if values.dtype == pl.Duration else values


def several_in_a_cell(name: str) -> RealgapError:
    return RealgapError(
        f'Column "{name}" holds several values in a cell. Give one number or word in each row. Of a value per class, '
        "that is the class's name for a label or prediction. For scores, give each class a column, or pass only the "
        "positive class's probability."
    )


def packed_text(texts: pl.Series, codes: NDArray[Any]) -> pl.Series:
    """Text that is already coded, in a type that keeps the codes and is told from the user's own categories."""
    return texts.cast(pl.Categorical(pl.Categories.random(_PACKED_TEXT))).gather(codes)


def is_packed_text(values: pl.Series) -> bool:
    """Whether `packed_text` made it."""
    return isinstance(values.dtype, pl.Categorical) and values.dtype.categories.namespace() == _PACKED_TEXT


def check_rows(name: str, found: int, expected: int) -> None:
    """Refuse a column that is longer or shorter than the label."""
    if found != expected:
        raise RealgapError(f'"{name}" has {found:,} rows and the label has {expected:,}. Give one value per row.')
