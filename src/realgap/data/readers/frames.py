"""Tables that are already in memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.arrays import to_series
from realgap.data.column import Column
from realgap.data.names import Header
from realgap.data.numbers import is_typed_number
from realgap.data.table import Table
from realgap.errors import RealgapError


class Frame(Table):
    """Columns that can be had by position."""

    def __init__(
        self,
        header: Header,
        column: Callable[[int], Any],
        block: Callable[[list[int]], NDArray[Any] | None] = lambda places: None,
    ) -> None:
        self.header, self._column, self._block = header, column, block
        self._places = {name: place for place, name in enumerate(header.names)}

    def pieces(self, names: Sequence[str]) -> Iterator[Column]:
        return (Column(name, to_series(self._column(self._places[name]), name)) for name in names)

    def matrix(self, names: Sequence[str]) -> NDArray[Any] | None:
        block = self._block([self._places[name] for name in names])
        return np.ascontiguousarray(block.T) if block is not None and block.dtype.kind in "biuf" else None


def is_frame(data: object) -> bool:
    """Whether `open_frame` accepts it."""
    return isinstance(data, Mapping) or isinstance(nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame)


def open_frame(data: Any) -> Table:
    """A dictionary of arrays, or a dataframe of any library that narwhals knows."""
    if isinstance(data, Mapping):
        return Frame(Header(data), list(data.values()).__getitem__)
    if nw.dependencies.is_pandas_like_dataframe(data):
        # Read directly: a conversion needs PyArrow, and fails on mixed types and repeated names.
        return Frame(Header(data.columns), lambda place: data.iloc[:, place], lambda at: data.iloc[:, at].to_numpy())
    if not is_frame(data):
        raise RealgapError(
            f"The data must be a path, a dataframe or a dictionary of arrays, not {type(data).__name__}."
        )
    frame = nw.from_native(data)
    return open_polars((frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_polars())


def open_polars(frame: pl.DataFrame) -> Table:
    """A Polars dataframe."""

    def block(places: list[int]) -> NDArray[Any] | None:
        chosen = frame[:, places]
        return chosen.to_numpy() if all(map(is_typed_number, chosen.get_columns())) else None

    return Frame(Header(frame.columns), frame.to_series, block)
