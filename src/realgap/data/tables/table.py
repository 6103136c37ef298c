"""What every source of rows looks like once it is open."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.column import Column
from realgap.data.columns.spelling import tidy
from realgap.data.tables.names import Header
from realgap.errors import RealgapError
from realgap.notes import Note

Places = Mapping[str, int]
"""Positions in the header, each under the name that its column is to bear."""
_PLAIN_TYPES = (pl.String, pl.Boolean, pl.Categorical, pl.Enum, pl.Date, pl.Datetime, pl.Time)


class Table(ABC):
    """A header, and columns that are read only when asked for. Methods take the header's exact names."""

    header: Header
    notes: tuple[Note, ...] = ()
    """Complete after the first `read`."""
    source_rows: NDArray[np.intp] | None = None
    """Which rows of the source these are, if some, such as a row of totals, were no cases."""

    @abstractmethod
    def pieces_at(self, places: Places) -> Iterator[Column]:
        """The columns at these positions, each whole or as runs of rows in order."""

    @abstractmethod
    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        """The first rows of the columns at these positions. Odd columns may be left out."""

    def pieces(self, names: Sequence[str]) -> Iterator[Column]:
        """These columns, each whole or as runs of rows in order, so that a large file never sits in memory."""
        for name in (name for name in names if len(self.header.places[name]) > 1):
            if not _are_equal([each.values for each in whole_columns(self.pieces_at(self._copies(name))).values()]):
                raise RealgapError(
                    f'"{name}" could be any of {len(self.header.places[name])} columns in {self.header.source}, '
                    "which differ. Give each its own name."
                )
        return self.pieces_at({name: self.header.places[name][0] for name in names})

    def head(self, names: Sequence[str], rows: int) -> pl.DataFrame:
        """A quick look at the first rows of these columns, less any that hold neither numbers nor text.

        A name that several columns share is left out too, unless they are copies.
        """
        first = {name: self.header.places[name][0] for name in names}
        found = {each.name: each for each in self.head_at(first, rows) if is_plain(each.dtype)} if first else {}
        for name in [name for name in found if len(self.header.places[name]) > 1]:
            copies = list(self.head_at(self._copies(name), rows))
            if len(copies) < len(self.header.places[name]) or not _are_equal(copies):
                del found[name]
        return pl.DataFrame(found)

    def fractions(self) -> Collection[int]:
        """The positions of columns that are known, at next to no cost, to hold fractions."""
        return ()

    def matrix(self, names: Sequence[str]) -> NDArray[Any] | None:
        """These columns as a columns × rows array, if they are at hand as numbers."""
        return None

    def read(self, names: Mapping[str, str], missing: frozenset[str] = frozenset()) -> dict[str, Column]:
        """Whole columns. `names` maps what each is to be called to its name in the header."""
        wanted = list(dict.fromkeys(names.values()))
        whole = whole_columns(self.pieces(wanted))
        if any(not whole.get(name) for name in wanted):
            raise RealgapError(f"There are no rows in {self.header.source}, only column names.")
        return {name: replace(whole[own], name=tidy(name), missing=missing) for name, own in names.items()}

    def _copies(self, name: str) -> Places:
        return {f"{name} (column {place + 1})": place for place in self.header.places[name]}


def is_plain(dtype: pl.DataType) -> bool:
    """Whether each cell of this type is one number, word or time."""
    return dtype.is_numeric() or isinstance(dtype, _PLAIN_TYPES)


def whole_columns(pieces: Iterable[Column]) -> dict[str, Column]:
    """The runs of rows of each column put together, by name."""
    runs = defaultdict(list)
    for piece in pieces:
        runs[piece.name].append(piece)
    return {
        name: replace(run[0], values=pl.concat([piece.values for piece in run])) if len(run) > 1 else run[0]
        for name, run in runs.items()
    }


def _are_equal(copies: Sequence[pl.Series]) -> bool:
    """Whether they hold the same values, but for spaces and a decimal zero."""
    texts = [each.cast(pl.String).fill_null("").str.strip_chars().str.replace(r"^(-?\d+)\.0$", "$1") for each in copies]
    return all(text.equals(texts[0]) for text in texts[1:])
