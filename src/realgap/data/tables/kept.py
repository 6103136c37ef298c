"""A file that several labels are read from, in as few passes as memory allows."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.column import Column
from realgap.data.columns.spelling import tidy
from realgap.data.tables.names import is_pattern
from realgap.data.tables.sources import open_table
from realgap.data.tables.table import Places, Table

_CELLS_AHEAD = 20_000_000


class KeptFile(Table):
    """Keeps each column that is read whole. Those of patterns, which may be thousands, are read a batch ahead.

    It stands in for its path.
    """

    def __init__(self, path: str | os.PathLike[str], names: Sequence[str], encoding: str | None) -> None:
        self._path, self._source = path, open_table(path, names, encoding)
        self._kept: dict[str, Column] = {}
        self._batch: dict[str, Column] = {}
        self._keep(self._columns(name for name in names if not is_pattern(name)))
        self._of_patterns = self._columns(filter(is_pattern, names))
        self.header, self.notes, self.source_rows = self._source.header, self._source.notes, self._source.source_rows

    def __fspath__(self) -> str:
        return os.fspath(self._path)

    def read(self, names: Mapping[str, str], missing: frozenset[str] = frozenset()) -> dict[str, Column]:
        self._keep(names.values())
        return {name: replace(self._kept[own], name=tidy(name), missing=missing) for name, own in names.items()}

    def pieces(self, names: Sequence[str]) -> Iterator[Column]:
        if lacking := [name for name in names if name not in self._kept and name not in self._batch]:
            room = _CELLS_AHEAD // max(map(len, self._kept.values()), default=_CELLS_AHEAD)
            if len(names) > room or lacking[0] not in self._of_patterns:
                return self._source.pieces(names)
            ahead = self._of_patterns[self._of_patterns.index(lacking[0]) :][:room]
            self._batch = self._source.read({name: name for name in (*names, *ahead)})
        return (replace(self._kept.get(name) or self._batch[name], name=name) for name in names)

    def pieces_at(self, places: Places) -> Iterator[Column]:
        return self._source.pieces_at(places)

    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        return self._source.head_at(places, rows)

    def fractions(self) -> Collection[int]:
        return self._source.fractions()

    def matrix(self, names: Sequence[str]) -> NDArray[Any] | None:
        return self._source.matrix(names)

    def _columns(self, names: Iterable[str]) -> list[str]:
        header = self._source.header
        return list(dict.fromkeys(header.names[place] for name in names for place in header.places_of([name])))

    def _keep(self, names: Iterable[str]) -> None:
        if new := {name: name for name in names if name not in self._kept}:
            self._kept |= self._source.read(new)
