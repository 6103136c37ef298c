"""Opening whatever the user calls a table."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from realgap.data.tables.cases import Cases
from realgap.data.tables.delimited import Delimited
from realgap.data.tables.failures import reading
from realgap.data.tables.frames import open_frame
from realgap.data.tables.json_lines import JsonLines
from realgap.data.tables.table import Table
from realgap.data.tables.text import inner_suffix
from realgap.errors import RealgapError, did_you_mean
from realgap.files import local

_COLUMNAR = {".parquet": "Parquet", ".pq": "Parquet", ".feather": "Feather", ".arrow": "Feather"}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".jsonl", ".ndjson", ".json")
_NOT_READ = (".dta", ".sav", ".sas7bdat", ".xpt", ".rds", ".rdata", ".pkl", ".pickle", ".npy", ".h5")


def open_table(source: Any, names: Sequence[str], encoding: str | None = None) -> Table:
    """A local file or a dataframe. `names`, which may be patterns, tell a file's header from its title."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        return Cases(_open_file(existing_file(os.fspath(source)), names, encoding), names)
    _check_no_encoding(encoding, "a table in memory")
    return Cases(open_frame(source, with_index=True), names)


def _open_file(path: Path, names: Sequence[str], encoding: str | None) -> Table:
    with reading(path, "what its name says"):
        suffix = inner_suffix(path)
    if suffix in _COLUMNAR:
        from realgap.data.tables.columnar import Feather, Parquet

        _check_no_encoding(encoding, f"a {_COLUMNAR[suffix]} file")
        return Parquet(path) if _COLUMNAR[suffix] == "Parquet" else Feather(path)
    if suffix in _WORKBOOKS:
        from realgap.data.tables.excel import open_excel

        _check_no_encoding(encoding, "a workbook")
        return open_excel(path, names)
    if suffix in _JSON:
        return JsonLines(path, names, encoding)
    if suffix in _NOT_READ:
        raise RealgapError(f"realgap does not read {suffix} files. Save it as CSV, or load it and pass the dataframe.")
    return Delimited(path, names, encoding)


def _check_no_encoding(encoding: str | None, source: str) -> None:
    if encoding is not None:
        raise RealgapError(f"--encoding is for CSV and JSON files, and does not apply to {source}. Leave it out.")


def existing_file(location: str) -> Path:
    if "://" in location:
        raise RealgapError("realgap reads local files only, not URLs. Download the file and give its path.")
    path = local(location)
    with reading(path, "a table"):
        if path.is_dir():
            raise RealgapError(f"{path} is a folder. Name the file in it that holds the table.")
        if not path.exists():
            neighbours = (each.name for each in path.parent.glob("*"))
            raise RealgapError(f"There is no file {path}.{did_you_mean(path.name, neighbours)}")
        if not path.is_file():
            raise RealgapError(f"{path} is a pipe or a device. Save the table to a file and give its path.")
    return path.absolute()
