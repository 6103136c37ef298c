"""Finding and reading MIMIC's tables, whatever their case, compression and subfolder."""

from collections.abc import Iterator, Mapping
from itertools import islice
from os import PathLike
from pathlib import Path

import polars as pl

from realgap.data.columns.column import Column
from realgap.data.columns.numbers import to_numbers
from realgap.data.tables.sources import open_table
from realgap.errors import RealgapError
from realgap.files import local

Kinds = Mapping[str, type]
"""Each column's name, and whether it holds `str`, `int`, `float` or `pl.Datetime`."""
_FIX = "Use the files as they were downloaded."
_TIMES = ("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%d")


class Folder:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = local(path)
        if not self.path.is_dir():
            raise RealgapError(f"There is no folder {path}. Name the one that holds MIMIC's files.")
        self._files = sorted(file for depth in ("*", "*/*", "*/*/*") for file in self.path.glob(depth))

    def find(self, name: str) -> Path | None:
        spellings = f"{name}.csv", f"{name}.csv.gz"
        found = [file for file in self._files if file.name.lower() in spellings and file.is_file()]
        if len(places := sorted({str(file.parent) for file in found})) > 1:
            raise RealgapError(f"{name} is in both {places[0]} and {places[1]}. Name the folder of one MIMIC release.")
        return found[0] if found else None

    def require(self, name: str, hint: str = "") -> Path:
        if (file := self.find(name)) is None:
            raise RealgapError(f"There is no {name}.csv or {name}.csv.gz in {self.path}, in any case.{hint}")
        return file


def has_column(file: Path, name: str) -> bool:
    return open_table(file, ["subject_id"]).header.holds(name)


def read(file: Path, kinds: Kinds) -> pl.DataFrame:
    if not (frames := [frame for frame in stream(file, kinds) if len(frame)]):
        raise RealgapError(f"There are no rows in {file.name}, only column names.")
    return pl.concat(frames)


def stream(file: Path, kinds: Kinds) -> Iterator[pl.DataFrame]:
    """These columns, a block of rows at a time. An empty cell is null."""
    table = open_table(file, list(kinds))
    pieces = table.pieces([table.header.find(name) for name in kinds])
    while block := list(islice(pieces, len(kinds))):
        try:
            yield pl.DataFrame({name: _as(kinds[name], piece) for name, piece in zip(kinds, block, strict=True)})
        except RealgapError as error:
            raise RealgapError(f"In {file.name}: {error.on_command_line}") from None


def _as(kind: type, column: Column) -> pl.Series:
    if kind in (int, float):
        return pl.Series(to_numbers(column, _FIX), nan_to_null=True).cast(kind, strict=False)
    text = column.values.str.strip_chars()
    text = text.set(text == "", None)
    if kind is str:
        return text
    spaced = pl.lit(text).str.replace("T", " ").str.replace_all("/", "-").str.strip_suffix("Z")
    four_digit_year = pl.when(spaced.str.contains(r"^\d{4}-")).then(spaced)
    readings = (four_digit_year.str.to_datetime(form, time_unit="us", strict=False) for form in _TIMES)
    times = pl.select(pl.coalesce(readings)).to_series()
    if (unread := times.is_null() & text.is_not_null()).any():
        raise RealgapError(
            f'Column "{column.name}" must hold times such as 2164-10-23 21:09:00, year first, but '
            f"{column.locate(unread.to_numpy())} does not. {_FIX}"
        )
    return times
