"""JSON Lines files."""

import json
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from realgap.data.column import Column
from realgap.data.names import Header
from realgap.data.readers.failures import reading
from realgap.data.readers.text import find_encoding, open_text
from realgap.data.table import Table
from realgap.errors import RealgapError

_RECORDS_FOR_HEADER = 1_000
_CELLS_AT_ONCE = 1_000_000
# Numbers stay as they were written, so that a long id is not rounded. Python's own NaN is accepted.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


class JsonLines(Table):
    """One object per line, whose keys are the columns."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with reading(path, "JSON Lines"):
            self._encoding = find_encoding(path)
        with closing(self._records()) as records:
            keys = dict.fromkeys(chain.from_iterable(islice(records, _RECORDS_FOR_HEADER)))
        if not keys:
            raise RealgapError(f"{path.name} is empty. Export it again.")
        self.header = Header(keys, path.name)

    def pieces(self, names: Sequence[str]) -> Iterator[Column]:
        records, start = self._records(), 0
        while block := list(islice(records, _CELLS_AT_ONCE // len(self.header.names) + 1)):
            for name in names:
                cells = [None if (cell := record.get(name)) is None else str(cell) for record in block]
                yield Column(name, pl.Series(cells, dtype=pl.String), start=start)
            start += len(block)

    def _records(self) -> Generator[dict[str, Any]]:
        with reading(self._path, "JSON Lines"), open_text(self._path, self._encoding) as stream:
            for number, line in enumerate(stream, 1):
                if line.isspace():
                    continue
                try:
                    record = _DECODER.decode(line)
                except json.JSONDecodeError:
                    record = None
                if not isinstance(record, dict):
                    raise RealgapError(
                        f"Line {number} of {self._path.name} is not a JSON object. "
                        "Write one whole object per line, with no brackets around them or commas between."
                    )
                yield record
