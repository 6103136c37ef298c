"""Opening whatever the user calls a table."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from realgap.data.readers.failures import reading
from realgap.data.readers.frames import open_frame
from realgap.data.spelling import key
from realgap.data.table import Table
from realgap.errors import RealgapError, did_you_mean
from realgap.files import local


def open_table(source: Any, names: Sequence[str], encoding: str | None = None) -> Table:
    """A local file or a dataframe. `names`, which may be patterns, tell a file's header from its title."""
    if not isinstance(source, str | os.PathLike):
        return open_frame(source, with_index=True)
    path = existing_file(os.fspath(source))
    from realgap.data.readers.text import inner_suffix

    with reading(path, "what its name says"):
        suffix = inner_suffix(path)
    if suffix in (".parquet", ".pq", ".feather", ".arrow"):
        from realgap.data.readers.columnar import Columnar

        return Columnar(path, "Parquet" if suffix in (".parquet", ".pq") else "Feather")
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        from realgap.data.readers.excel import open_excel

        return open_excel(path, names)
    if suffix in (".jsonl", ".ndjson", ".json"):
        from realgap.data.readers.json_lines import JsonLines

        return JsonLines(path, names)
    if suffix in (".dta", ".sav", ".sas7bdat", ".xpt", ".rds", ".rdata", ".pkl", ".pickle", ".npy", ".h5"):
        raise RealgapError(f"realgap does not read {suffix} files. Save it as CSV, or load it and pass the dataframe.")
    from realgap.data.readers.delimited import Delimited

    return Delimited(path, names)


def missing_keys(missing: object) -> frozenset[str]:
    """The keys of the one value, or several, that the user calls blank."""
    values = missing if isinstance(missing, Iterable) and not isinstance(missing, str) else [missing]
    return frozenset(filter(None, map(key, values)))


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
