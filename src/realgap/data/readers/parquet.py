"""Parquet files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from realgap.data.column import Column
from realgap.data.names import Header
from realgap.data.readers.failures import reading
from realgap.data.table import Table

_CELLS_AT_ONCE = 4_000_000


class Parquet(Table):
    """Read a few columns at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with reading(path, "Parquet"):
            self._scan = pl.scan_parquet(path, glob=False)
            self.header = Header(self._scan.collect_schema().names(), path.name)
            self._rows = self._scan.select(pl.len()).collect().item()

    def pieces(self, names: Sequence[str]) -> Iterator[Column]:
        step = max(1, _CELLS_AT_ONCE // max(1, self._rows))
        places = {name: place for place, name in enumerate(self.header.names)}
        for first in range(0, len(names), step):
            with reading(self._path, "Parquet"):
                frame = self._scan.select(pl.nth([places[name] for name in names[first : first + step]])).collect()
            yield from (Column(series.name, series) for series in frame)
