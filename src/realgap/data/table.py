"""What every source of rows looks like once it is open."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl
from numpy.typing import NDArray

from realgap.data.column import Column
from realgap.data.names import Header
from realgap.data.spelling import tidy
from realgap.errors import RealgapError
from realgap.notes import Note

_PLAIN_TYPES = (pl.String, pl.Boolean, pl.Categorical, pl.Enum, pl.Date, pl.Datetime, pl.Time)


class Table(ABC):
    """A header, and columns that are read only when asked for. Methods take the header's exact names."""

    header: Header
    notes: tuple[Note, ...] = ()

    @property
    def index_names(self) -> tuple[str, ...]:
        """The columns that are a dataframe's index. They may be named or tie rows together, but are no features."""
        return self.header.index_names

    @abstractmethod
    def pieces(self, names: Sequence[str]) -> Iterator[Column]:
        """These columns, each whole or as runs of rows in order, so that a large file never sits in memory."""

    def head(self, names: Sequence[str], rows: int) -> pl.DataFrame:
        """A quick look at the first rows of these columns, less any that hold neither numbers nor text."""
        places = self.header.places
        wanted = {name: places[name] for name in names if name in places}
        return pl.DataFrame([values for values in self._head(wanted, rows) if is_plain(values.dtype)] if wanted else [])

    @abstractmethod
    def _head(self, places: Mapping[str, int], rows: int) -> Iterable[pl.Series]:
        """The first rows of the columns at these positions, under these names. Odd columns may be left out."""

    def matrix(self, names: Sequence[str]) -> NDArray[Any] | None:
        """These columns as a columns × rows array, if they are at hand as numbers."""
        return None

    def read(self, names: Mapping[str, str], missing: frozenset[str] = frozenset()) -> dict[str, Column]:
        """Whole columns. `names` maps what each is to be called to its name in the header."""
        wanted = list(dict.fromkeys(names.values()))
        pieces = defaultdict(list)
        for piece in self.pieces(wanted):
            pieces[piece.name].append(piece)
        if any(not sum(map(len, pieces[name])) for name in wanted):
            raise RealgapError(f"There are no rows in {self.header.source}, only column names.")
        return {name: replace(_joined(pieces[own]), name=tidy(name), missing=missing) for name, own in names.items()}


def is_plain(dtype: pl.DataType) -> bool:
    """Whether each cell of this type is one number, word or time."""
    return dtype.is_numeric() or isinstance(dtype, _PLAIN_TYPES)


def _joined(pieces: list[Column]) -> Column:
    first, *rest = pieces
    return replace(first, values=pl.concat([piece.values for piece in pieces])) if rest else first
