"""What pandas records about a frame in the Parquet or Feather file that it saves."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

_FEATHER_TAIL = 10
"""A Feather file ends with the length of its footer, in four bytes, and ARROW1."""


@dataclass(frozen=True)
class PandasMetadata:
    index_names: tuple[str, ...] = ()


def pandas_metadata(path: Path, kind: str) -> PandasMetadata:
    """Empty for a file that pandas did not write."""
    described = json.loads(pl.read_parquet_metadata(path).get("pandas", "{}")) if kind == "Parquet" else _feather(path)
    return PandasMetadata(tuple(level for level in described.get("index_columns", ()) if isinstance(level, str)))


def _feather(path: Path) -> Any:
    """Polars does not hand out a Feather file's metadata, but it stands in the footer as plain JSON."""
    with path.open("rb") as file:
        file.seek(-_FEATHER_TAIL, os.SEEK_END)
        length = int.from_bytes(file.read(4), "little")
        file.seek(-_FEATHER_TAIL - length, os.SEEK_END)
        footer = file.read(length)
    start = footer.find(b'{"index_columns"')
    return json.JSONDecoder().raw_decode(footer[start:].decode(errors="replace"))[0] if start >= 0 else {}
