"""Parquet and Feather files."""

import json
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa
from pyarrow import ipc, parquet

from realgap.data.columns.column import Column
from realgap.data.tables.arrow_types import has_offset, is_nested, is_simple, pandas_types_unregistered, to_polars
from realgap.data.tables.failures import reading
from realgap.data.tables.names import Header
from realgap.data.tables.table import Places, Table
from realgap.limits import check_size

_CELLS_AT_ONCE = 4_000_000
_PAGE_BYTES = 2**16
_HEAD_ROWS = 10_000
"""A few rows cost a whole page, so this many are kept for a second look."""


class Columnar(Table):
    """Read a few columns at a time: plain numbers and text by Polars, which is faster, and the rest by PyArrow."""

    _kind: str

    def __init__(self, path: Path) -> None:
        self._path, self._heads = path, dict[int, pl.Series]()
        with reading(path, self._kind, "Save it again as Parquet, not packed."):
            schema, self._rows = self._open()
            levels = json.loads((schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", ())
            self._fields, names = list(schema), schema.names
        check_size(path.name, "rows", self._rows)
        # One time zone that Polars does not know makes it fail on every column.
        suits_polars = not any(map(has_offset, self._fields))
        self._plain = {place for place, each in enumerate(self._fields) if suits_polars and is_simple(each)}
        # Of an index that counts evenly, pandas saves only the range.
        self._ranges = [each for each in levels if isinstance(each, dict) and each["name"] not in (None, *names)]
        counted = [str(each["name"]) for each in self._ranges]
        stored = [each for each in levels if isinstance(each, str)]
        self.header = Header([*names, *counted], path.name, [*stored, *counted])

    @abstractmethod
    def _open(self) -> tuple[pa.Schema, int]:
        """The file's schema and number of rows."""

    @abstractmethod
    def _by_arrow(self, places: list[int], rows: int | None) -> pa.Table:
        """The columns at these positions, whole or their first rows."""

    def pieces_at(self, places: Places) -> Iterator[Column]:
        step, wanted = max(1, _CELLS_AT_ONCE // max(1, self._rows)), list(places.items())
        for first in range(0, len(wanted), step):
            yield from (Column(each.name, each) for each in self._read(dict(wanted[first : first + step]), None))

    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        nested = {place for place in places.values() if place < len(self._fields) and is_nested(self._fields[place])}
        places = {name: place for name, place in places.items() if place not in nested}
        enough = min(max(rows, _HEAD_ROWS), self._rows)
        at_hand = {place for place, head in self._heads.items() if len(head) >= min(rows, enough)}
        new = {name: place for name, place in places.items() if place not in at_hand}
        self._heads |= zip(new.values(), self._read(new, enough), strict=True)
        return [self._heads[place].head(rows).alias(name) for name, place in places.items()]

    def _read(self, places: Places, rows: int | None) -> list[pl.Series]:
        stored = {place for place in places.values() if place < len(self._fields)}
        found: dict[int, pl.Series] = {}
        with reading(self._path, self._kind):
            if plain := sorted(stored & self._plain):
                scan = (pl.scan_parquet if self._kind == "Parquet" else pl.scan_ipc)(self._path, glob=False)
                found |= zip(plain, scan.slice(0, rows).select(pl.nth(plain)).collect(), strict=True)
            if others := sorted(stored - self._plain):
                columns = zip(others, self._by_arrow(others, rows).columns, strict=True)
                found |= {at: to_polars(column, self._fields[at]) for at, column in columns}
        for place, index in enumerate(self._ranges, len(self._fields)):
            found[place] = pl.int_range(index["start"], index["stop"], index["step"], eager=True)[:rows]
        return [found[place].alias(name) for name, place in places.items()]


class Parquet(Columnar):
    _kind = "Parquet"

    def _open(self) -> tuple[pa.Schema, int]:
        with parquet.ParquetFile(self._path) as file:
            self._metadata = file.metadata
            return file.schema_arrow, file.metadata.num_rows

    def fractions(self) -> Collection[int]:
        """Known from the least and greatest values that the file records of its first rows."""
        if not self._metadata.num_row_groups or self._metadata.num_columns != len(self._fields):  # some are nested
            return ()
        group, found = self._metadata.row_group(0), set()
        for place in (place for place, each in enumerate(self._fields) if each.type in (pa.float32(), pa.float64())):
            ends = group.column(place).statistics
            if ends and ends.has_min_max and (ends.min % 1 or ends.max % 1 or (ends.min, ends.max) == (0, 1)):
                found.add(place)
        return found

    def _by_arrow(self, places: list[int], rows: int | None) -> pa.Table:
        names = [self._fields[place].name for place in places]
        streamed = {} if rows is None else {"buffer_size": _PAGE_BYTES, "pre_buffer": False}
        with parquet.ParquetFile(self._path, metadata=self._metadata, **streamed) as file:
            return (_first(file.iter_batches(rows, columns=names), rows) if rows else file.read(names)).select(names)


class Feather(Columnar):
    _kind = "Feather"

    def _open(self) -> tuple[pa.Schema, int]:
        """The rows are counted in a column of numbers, which is quickly read, if there is one."""
        with pandas_types_unregistered(), pa.OSFile(str(self._path)) as file:
            schema = ipc.open_file(file).schema
            narrow = next((place for place, kind in enumerate(schema.types) if pa.types.is_primitive(kind)), 0)
            reader = ipc.open_file(file, options=ipc.IpcReadOptions(included_fields=[narrow]))
            return schema, sum(reader.get_batch(batch).num_rows for batch in range(reader.num_record_batches))

    def _by_arrow(self, places: list[int], rows: int | None) -> pa.Table:
        with pandas_types_unregistered(), pa.OSFile(str(self._path)) as file:
            reader = ipc.open_file(file, options=ipc.IpcReadOptions(included_fields=places))
            return _first(map(reader.get_batch, range(reader.num_record_batches)), rows) if rows else reader.read_all()


def _first(batches: Iterable[pa.RecordBatch], rows: int) -> pa.Table:
    """A table of the first rows."""
    found = []
    for batch in batches:
        found.append(batch)
        if sum(map(len, found)) >= rows:
            break
    return pa.Table.from_batches(found).slice(0, rows)
