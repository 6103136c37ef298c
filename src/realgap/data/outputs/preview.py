"""A look at a model's outputs before it is known what they predict."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.arguments.inputs import ScoreColumns, ScoreSource
from realgap.data.arguments.shapes import ClassArrays
from realgap.data.columns.arrays import to_series
from realgap.data.columns.categories import Categories, to_categories
from realgap.data.columns.codes import as_number
from realgap.data.columns.column import Column, check_rows
from realgap.data.columns.numbers import is_typed_number, to_numbers
from realgap.data.outputs.classes import Sample, sampled_rows, sum_is_constant
from realgap.errors import RealgapError

_MOSTLY = 0.9


@dataclass(frozen=True, eq=False)
class Preview:
    """The first column whole, and some rows of all the columns."""

    source: ScoreSource
    n_rows: int
    missing: frozenset[str]

    @cached_property
    def names(self) -> list[str]:
        """Each column's name. An array's are numbered from 0."""
        if isinstance(self.source, Column):
            return [self.source.name]
        if isinstance(self.source, ScoreColumns):
            return list(self.source.names)
        return [str(place) for place in range(len(self._array))]

    @property
    def by_row(self) -> bool:
        """Whether it is an array with a row for each row, as `predict_proba` gives."""
        return isinstance(self.source, ClassArrays) or self._array is not self.source

    @cached_property
    def first(self) -> Column:
        if isinstance(self.source, Column):
            return self.source
        name = self.names[0]
        if isinstance(self.source, ScoreColumns):
            column = self.source.table.read({name: name}, self.missing)[name]
        else:
            column = Column(name, to_series(self._array[0], name), self.missing)
        check_rows(name, len(column), self.n_rows)
        return column

    @cached_property
    def rows(self) -> NDArray[np.intp]:
        """The rows at which the first column is looked at."""
        return sampled_rows(1, self.n_rows)

    @cached_property
    def words(self) -> Categories:
        """The first column's values at `rows`."""
        return to_categories(self.first.take(self.rows))

    @cached_property
    def numbers(self) -> Sample | None:
        """The first column at `rows`, if it holds numbers but for a few slips, which its reader will point out."""
        cells = self.first.take(self.rows)
        with suppress(RealgapError):
            return to_numbers(cells).astype(np.float64)
        rough = cells.values.cast(str).str.strip_chars().str.replace(",", ".").cast(float, strict=False)
        return rough.to_numpy() if rough.count() >= _MOSTLY * cells.values.count() else None

    @cached_property
    def has_fractions(self) -> bool:
        return self.numbers is not None and bool((self.numbers > np.floor(self.numbers)).any())

    @cached_property
    def block(self) -> tuple[Sample, NDArray[np.intp]] | None:
        """Columns × some rows that have every number, and which rows those are. None for words or one column."""
        if isinstance(self.source, Column) or self.numbers is None:
            return None
        rows = sampled_rows(len(self.names), self.n_rows)
        if isinstance(self.source, ScoreColumns):
            head, rows = self.source.table.head(self.names, len(rows)), np.arange(len(rows))
            cells = (head if all(map(is_typed_number, head.get_columns())) else head.cast(pl.String)).to_numpy().T
        else:
            cells = self._array[:, rows]
        if cells.shape != (len(self.names), len(rows)):
            return None
        try:
            if cells.dtype.kind not in "biuf":
                cells = np.array([to_numbers(replace(self.first, values=to_series(each, ""))) for each in cells])
        except RealgapError:
            return None
        sample, codes = cells.astype(np.float64), [code for code in map(as_number, self.missing) if code is not None]
        whole = (np.isfinite(sample) & ~np.isin(sample, codes)).all(axis=0)
        return np.clip(sample[:, whole], -1e100, 1e100), rows[whole]

    @cached_property
    def are_shares(self) -> bool:
        """Whether the columns add up to a constant in each row, as the probabilities of classes do."""
        return self.block is not None and sum_is_constant(self.block[0])

    @cached_property
    def _array(self) -> NDArray[np.generic]:
        """Columns × rows, or the source itself if it is no array."""
        if isinstance(self.source, ClassArrays):
            return self.source.seeds[0].T
        if not isinstance(self.source, np.ndarray) or (self.source.shape[1] == self.n_rows and len(self.source)):
            return self.source  # type: ignore[return-value]
        if len(self.source) != self.n_rows or not self.source.size:
            raise wrong_shape(self.source, self.n_rows, "Give each seed one value per row.")
        return self.source.T


def wrong_shape(array: NDArray[np.generic], rows: int, fix: str) -> RealgapError:
    return RealgapError(
        f"The array must be seeds × rows, with {rows:,} rows, but it is {array.shape[0]:,} × {array.shape[1]:,}. {fix}"
    )


def one_per_seed(source: ScoreSource, rows: int) -> Column | ScoreColumns | NDArray[np.generic]:
    """A source that must have one number for each seed and row."""
    if isinstance(source, ClassArrays):
        raise RealgapError("Each seed has several values for each row. Give it one, or else a --label of classes.")
    if isinstance(source, np.ndarray) and (source.shape[1] != rows or not len(source)):
        raise wrong_shape(source, rows, "Give each seed one value per row. Transpose it if it has a column per seed.")
    return source
