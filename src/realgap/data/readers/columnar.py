"""Parquet and Feather files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from realgap.data.column import Column
from realgap.data.names import Header
from realgap.data.readers.failures import reading
from realgap.data.readers.pandas_metadata import pandas_metadata
from realgap.data.table import Table, is_plain
from realgap.limits import check_size

_CELLS_AT_ONCE = 4_000_000


class Columnar(Table):
    """Read a few columns at a time."""

    def __init__(self, path: Path, kind: str) -> None:
        self._path, self._kind = path, kind
        with reading(path, kind, "Save it again as Parquet, not packed."):
            self._scan = (pl.scan_parquet if kind == "Parquet" else pl.scan_ipc)(path, glob=False)
            self._schema = self._scan.collect_schema()
            self.header = Header(self._schema.names(), path.name, pandas_metadata(path, kind).index_names)
            self._rows = self._scan.select(pl.len()).collect().item()
        check_size(path.name, "rows", self._rows)

    def pieces(self, names: Sequence[str]) -> Iterator[Column]:
        step = max(1, _CELLS_AT_ONCE // max(1, self._rows))
        places = {name: place for place, name in enumerate(self.header.names)}
        for first in range(0, len(names), step):
            with reading(self._path, self._kind):
                frame = self._scan.select(pl.nth([places[name] for name in names[first : first + step]])).collect()
            yield from (Column(series.name, series) for series in frame)

    def _head(self, places: Mapping[str, int], rows: int) -> Iterable[pl.Series]:
        plain = [place for name, place in places.items() if is_plain(self._schema[name])]
        with reading(self._path, self._kind):
            return self._scan.head(rows).select(pl.nth(plain)).collect().get_columns()
