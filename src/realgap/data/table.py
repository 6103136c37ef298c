"""What every source of rows looks like once it is open."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import polars as pl
from numpy.typing import NDArray

from realgap.data.column import Column
from realgap.data.names import Header
from realgap.data.spelling import tidy
from realgap.errors import RealgapError
from realgap.notes import Note


class Table(ABC):
    """A header, and columns that are read only when asked for. Methods take the header's exact names."""

    header: Header
    notes: tuple[Note, ...] = ()
    index_names: tuple[str, ...] = ()
    """The columns that are a dataframe's index. They may be named or tie rows together, but are no features."""

    @abstractmethod
    def pieces(self, names: Sequence[str]) -> Iterator[Column]:
        """These columns, each whole or as runs of rows in order, so that a large file never sits in memory."""

    def head(self, names: Sequence[str], rows: int) -> pl.DataFrame:
        """A quick look at the first rows of these columns, less any that hold neither numbers nor text."""
        first: dict[str, pl.Series] = {}
        for piece in islice(self.pieces(names), len(names)):
            first[piece.name] = piece.values.head(rows)
        return pl.DataFrame(first)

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


def _joined(pieces: list[Column]) -> Column:
    first, *rest = pieces
    return replace(first, values=pl.concat([piece.values for piece in pieces])) if rest else first
