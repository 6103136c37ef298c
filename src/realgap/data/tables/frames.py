"""Tables that are already in memory."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from itertools import chain, compress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.arrays import is_pandas, to_series
from realgap.data.columns.column import Column
from realgap.data.columns.numbers import is_typed_number
from realgap.data.tables.names import Header, unnamed_index
from realgap.data.tables.table import Places, Table
from realgap.errors import RealgapError

_SOURCES = "a path, a dataframe, a dictionary of arrays or a list of records"


def is_frame(data: object) -> bool:
    """Whether it is a dataframe or a dictionary of arrays."""
    import narwhals as nw

    if isinstance(data, Mapping) or is_pandas(data, "DataFrame"):  # whose names may repeat
        return True
    return isinstance(nw.from_native(data, pass_through=True), nw.DataFrame | nw.LazyFrame)


def open_frame(data: Any, *, with_index: bool = False) -> Table:
    """A dictionary of arrays, a list of records, or a dataframe of any library that narwhals knows."""
    import narwhals as nw

    if isinstance(data, Mapping):
        return ArrayDictionary(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return ArrayDictionary({name: data[name] for name in data.dtype.names})
    if isinstance(data, list | tuple):
        return Records(data)
    if is_pandas(data, "DataFrame"):
        return PandasFrame(data, _index_columns(data) if with_index else {})
    if not is_frame(data):
        raise RealgapError(f"The data must be {_SOURCES}, not {type(data).__name__}.")
    frame = nw.from_native(data)
    return PolarsFrame((frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_polars())


class Frame(Table):
    """Columns that can be had by position."""

    @abstractmethod
    def _column(self, place: int) -> Any:
        """One column, in any form that `to_series` takes."""

    def _block(self, places: list[int]) -> NDArray[Any] | None:
        """These columns as a rows × columns array, if they can be had in one step."""
        return None

    def pieces_at(self, places: Places) -> Iterator[Column]:
        return (Column(name, to_series(self._column(place), name)) for name, place in places.items())

    def matrix(self, names: Sequence[str]) -> NDArray[Any] | None:
        places = [place for name in names for place in self.header.places[name]]
        block = self._block(places) if len(places) == len(names) else None
        return np.ascontiguousarray(block.T) if block is not None and block.dtype.kind in "biuf" else None


class ArrayDictionary(Frame):
    """A dictionary of arrays."""

    def __init__(self, arrays: Mapping[Any, Any]) -> None:
        self.header, self._arrays = Header(arrays), list(arrays.values())

    def _column(self, place: int) -> Any:
        return self._arrays[place]

    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        """An entry that no option names may be anything, so only those as long as the longest count."""
        found = [series for name, place in places.items() for series in _plain(self._arrays[place], rows, name)]
        longest = max(map(len, found), default=0)
        return [series for series in found if len(series) == longest]


class Records(Frame):
    """A dictionary, named tuple, dataclass or database row for each row. A key that one lacks is a blank."""

    def __init__(self, records: Sequence[Any]) -> None:
        if not records:
            raise RealgapError("There are no rows: the list of records is empty.")
        self._records = [record if type(record) is dict else _as_dictionary(record) for record in records]
        self._keys = list(dict.fromkeys(chain.from_iterable(self._records)))
        self.header = Header(self._keys)

    def _column(self, place: int, rows: int | None = None) -> list[Any]:
        key = self._keys[place]
        return [record.get(key) for record in self._records[:rows]]

    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        return (series for name, place in places.items() for series in _plain(self._column(place, rows), rows, name))


class PolarsFrame(Frame):
    """A Polars dataframe, under its own column names or others."""

    def __init__(self, frame: pl.DataFrame, header: Header | None = None) -> None:
        self.header, self._frame = header or Header(frame.columns), frame

    def _column(self, place: int) -> pl.Series:
        return self._frame.to_series(place)

    def _block(self, places: list[int]) -> NDArray[Any] | None:
        chosen = self._frame[:, places]
        return chosen.to_numpy() if all(map(is_typed_number, chosen.get_columns())) else None

    def matrix(self, names: Sequence[str]) -> NDArray[Any] | None:
        """Floats are stacked into an array that owns its memory, and so need not be copied again."""
        columns = [self._column(place) for name in names for place in self.header.places[name]]
        if len(columns) == len(names) and columns[0].dtype.is_float() and len({each.dtype for each in columns}) == 1:
            return np.stack([each.to_numpy() for each in columns])
        return super().matrix(names)

    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        return map(pl.Series.alias, self._frame[:rows, list(places.values())].get_columns(), places)

    def fractions(self) -> Collection[int]:
        floats = [place for place, dtype in enumerate(self._frame.dtypes) if dtype.is_float()]
        return _with_fractions(floats, self._frame[:1, floats].to_numpy())


class PandasFrame(Frame):
    """Read directly: a conversion fails on mixed types and repeated names. The index comes last."""

    def __init__(self, frame: Any, index: Mapping[str, int]) -> None:
        self.header = Header([*frame.columns, *index], index=index)
        self._frame, self._width, self._levels = frame, frame.shape[1], list(index.values())

    def _column(self, place: int) -> Any:
        if place < self._width:
            return self._frame.iloc[:, place]
        return self._frame.index.get_level_values(self._levels[place - self._width]).to_series()

    def _block(self, places: list[int]) -> NDArray[Any] | None:
        return self._frame.iloc[:, places].to_numpy() if max(places) < self._width else None

    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        top, dtypes = self._frame.iloc[:rows], self._frame.dtypes.tolist()
        alike, found = defaultdict(list), {}
        for name, place in places.items():
            if place >= self._width:
                found[name] = _plain(self._column(place), rows, name)
            else:
                alike[_bulk_type(dtypes[place])].append(name)
        for dtype, names in alike.items():
            block = top.take([places[name] for name in names], axis=1)
            for name, cells in zip(names, _columns_of(block, dtype), strict=True):
                found[name] = _plain(cells, rows, name)
        return (series for name in places for series in found[name])

    def fractions(self) -> Collection[int]:
        floats = [place for place, dtype in enumerate(self._frame.dtypes) if dtype in (np.float32, np.float64)]
        return _with_fractions(floats, self._frame.iloc[:1].take(floats, axis=1).to_numpy(float))


def _bulk_type(dtype: Any) -> Any:
    """A NumPy type of number, `str` for text that Arrow holds, and None for whatever must be looked at cell by cell."""
    if isinstance(dtype, np.dtype):
        return dtype if dtype.kind in "biu" or dtype in (np.float32, np.float64) else None
    return str if getattr(dtype, "storage", None) == "pyarrow" and dtype.type is str else None


def _columns_of(block: Any, dtype: Any) -> Iterable[Any]:
    """The columns of a pandas frame that are all of one type, converted together where the type allows."""
    if dtype is None:
        return block.to_numpy(object).T  # type: ignore[no-any-return]
    if dtype is str:
        return (pl.Series(column.array.__arrow_array__()) for _, column in block.items())
    return pl.DataFrame(block.to_numpy(dtype), orient="row").get_columns()


def _with_fractions(places: list[int], first_row: NDArray[Any]) -> set[int]:
    return set(compress(places, (first_row > np.floor(first_row)).ravel()))


def _as_dictionary(record: Any) -> dict[Any, Any]:
    if hasattr(record, "_asdict"):
        return dict(record._asdict())
    if hasattr(record, "keys"):
        return dict(record)
    if is_dataclass(record):
        return {field.name: getattr(record, field.name) for field in fields(record)}
    raise RealgapError(
        f"The data must be {_SOURCES}, such as dictionaries, but this list holds a {type(record).__name__}."
    )


def _index_columns(frame: Any) -> dict[str, int]:
    """Each level of a pandas index that says something, by the name of the column that it becomes."""
    index = frame.index
    if type(index).__name__ == "RangeIndex" and index.name is None:
        return {}
    taken = set(map(str, frame.columns))
    names = [unnamed_index(at, index.nlevels) if name is None else str(name) for at, name in enumerate(index.names)]
    return {name: level for level, name in enumerate(names) if name not in taken}


def _plain(values: Any, rows: int, name: str) -> list[pl.Series]:
    """The first rows as a series, or no series if they are not one number or word each."""
    if isinstance(values, pl.Series) and values.dtype != pl.Object:
        return [values.head(rows).alias(name)]
    with suppress(Exception):  # the cells may be objects of any class
        top = getattr(values, "iloc", values)[:rows]
        types = set(map(type, top)) if getattr(getattr(top, "dtype", None), "kind", "O") == "O" else ()
        if not any(issubclass(each, Iterable) and not issubclass(each, str) for each in types):
            return [to_series(top, name).alias(name)]
    return []
