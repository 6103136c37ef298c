"""Parquet and Feather files."""

import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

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

    def __init__(self, path: Path, kind: str) -> None:
        self._path, self._kind = path, kind
        self._heads: dict[int, pl.Series] = {}
        with reading(path, kind, "Save it again as Parquet, not packed."):
            self._file = _Parquet(path) if kind == "Parquet" else _Feather(path)
            self._fields = list(self._file.schema)
            levels = json.loads((self._file.schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", ())
        check_size(path.name, "rows", self._file.rows)
        names = [field.name for field in self._fields]
        # One time zone that Polars does not know makes it fail on every column.
        self._plain = (
            set()
            if any(map(has_offset, self._fields))
            else {at for at, each in enumerate(self._fields) if is_simple(each)}
        )
        # Of an index that counts evenly, pandas saves only the range.
        self._ranges = [each for each in levels if isinstance(each, dict) and each["name"] not in (None, *names)]
        counted = [str(each["name"]) for each in self._ranges]
        self.header = Header(
            [*names, *counted], path.name, [*(each for each in levels if isinstance(each, str)), *counted]
        )

    def pieces_at(self, places: Places) -> Iterator[Column]:
        step, wanted = max(1, _CELLS_AT_ONCE // max(1, self._file.rows)), list(places.items())
        for first in range(0, len(wanted), step):
            yield from (Column(each.name, each) for each in self._read(dict(wanted[first : first + step]), None))

    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        nested = {place for place in places.values() if place < len(self._fields) and is_nested(self._fields[place])}
        places = {name: place for name, place in places.items() if place not in nested}
        enough = min(max(rows, _HEAD_ROWS), self._file.rows)
        new = {
            name: at for name, at in places.items() if at not in self._heads or len(self._heads[at]) < min(rows, enough)
        }
        self._heads |= zip(new.values(), self._read(new, enough), strict=True)
        return [self._heads[place].head(rows).alias(name) for name, place in places.items()]

    def fractions(self) -> Collection[int]:
        return self._file.fractions()

    def _read(self, places: Places, rows: int | None) -> list[pl.Series]:
        stored = {place for place in places.values() if place < len(self._fields)}
        found: dict[int, pl.Series] = {}
        with reading(self._path, self._kind):
            if plain := sorted(stored & self._plain):
                scan = (pl.scan_parquet if self._kind == "Parquet" else pl.scan_ipc)(self._path, glob=False)
                found |= zip(plain, scan.slice(0, rows).select(pl.nth(plain)).collect(), strict=True)
            if others := sorted(stored - self._plain):
                columns = zip(others, self._file.read(others, rows), strict=True)
                found |= {at: to_polars(column, self._fields[at]) for at, column in columns}
        for place, index in enumerate(self._ranges, len(self._fields)):
            found[place] = pl.int_range(index["start"], index["stop"], index["step"], eager=True)[:rows]
        return [found[place].alias(name) for name, place in places.items()]


class _Parquet:
    def __init__(self, path: Path) -> None:
        self._path = path
        with parquet.ParquetFile(path) as file:
            self._metadata, self.schema, self.rows = file.metadata, file.schema_arrow, file.metadata.num_rows
        self._names = self.schema.names

    def fractions(self) -> set[int]:
        """By the least and greatest values that the file records of its first rows."""
        if not self._metadata.num_row_groups or self._metadata.num_columns != len(self._names):  # some are nested
            return set()
        group, found = self._metadata.row_group(0), set()
        for place in (place for place, kind in enumerate(self.schema.types) if kind in (pa.float32(), pa.float64())):
            ends = group.column(place).statistics
            if ends and ends.has_min_max and (ends.min % 1 or ends.max % 1 or (ends.min, ends.max) == (0, 1)):
                found.add(place)
        return found

    def read(self, places: list[int], rows: int | None) -> list[Any]:
        """The columns at these positions, whole or their first rows."""
        names = [self._names[place] for place in places]
        streamed = {} if rows is None else {"buffer_size": _PAGE_BYTES, "pre_buffer": False}
        with parquet.ParquetFile(self._path, metadata=self._metadata, **streamed) as file:
            if rows is None or not self.rows:
                return list(file.read(names).select(names).columns)
            return list(_first(file.iter_batches(rows, columns=names), rows).select(names).columns)


class _Feather:
    def __init__(self, path: Path) -> None:
        self._path = path
        with pandas_types_unregistered(), pa.OSFile(str(path)) as file:
            self.schema = ipc.open_file(file).schema
            reader = ipc.open_file(file, options=ipc.IpcReadOptions(included_fields=[self._narrowest()]))
            self.rows = sum(reader.get_batch(batch).num_rows for batch in range(reader.num_record_batches))

    def fractions(self) -> set[int]:
        return set()

    def _narrowest(self) -> int:
        """A column of numbers is quickly read, if there is one."""
        return next((place for place, kind in enumerate(self.schema.types) if pa.types.is_primitive(kind)), 0)

    def read(self, places: list[int], rows: int | None) -> list[Any]:
        """The columns at these positions, whole or their first rows."""
        with pandas_types_unregistered(), pa.OSFile(str(self._path)) as file:
            reader = ipc.open_file(file, options=ipc.IpcReadOptions(included_fields=places))
            if rows is None or not self.rows:
                return list(reader.read_all().columns)
            return list(_first(map(reader.get_batch, range(reader.num_record_batches)), rows).columns)


def _first(batches: Iterable[Any], rows: int) -> Any:
    """A table of the first rows."""
    found = []
    for batch in batches:
        found.append(batch)
        if sum(map(len, found)) >= rows:
            break
    return pa.Table.from_batches(found).slice(0, rows)
