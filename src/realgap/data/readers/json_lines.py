"""JSON Lines files, and JSON files that hold one table."""

import json
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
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
                cells = [
                    cell if (cell := record.get(name)) is None or type(cell) is str else str(cell) for record in block
                ]
                yield Column(name, pl.Series(cells, dtype=pl.String), start=start)
            start += len(block)

    def _records(self) -> Generator[dict[str, Any]]:
        with reading(self._path, "JSON"), open_text(self._path, self._encoding) as stream:
            lines = ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())
            for number, line in islice(lines, 1):
                if not line.rstrip().endswith("}") or line.lstrip().startswith("["):  # one document, on any lines
                    line += stream.read()
                first = self._decode(number, line)
                yield from first if isinstance(first, list) else _rows_of(first)
            while block := list(islice(lines, _RECORDS_FOR_HEADER)):
                yield from self._decode_lines(block)

    def _decode_lines(self, lines: list[tuple[int, str]]) -> list[dict[str, Any]]:
        """As one list, which is twice as fast. Line by line only to find a fault."""
        with suppress(json.JSONDecodeError):
            records: list[Any] = _DECODER.decode(f"[{','.join(line for _, line in lines)}]")
            if len(records) == len(lines) and set(map(type, records)) == {dict}:
                return records
        raise self._refusal(next(number for number, line in lines if isinstance(self._decode(number, line), list)))

    def _decode(self, number: int, text: str) -> Any:
        try:
            value = _DECODER.decode(text)
        except json.JSONDecodeError as error:
            raise self._refusal(number + error.lineno - 1 if error.pos < len(text.rstrip()) else number) from None
        if not all(isinstance(each, dict) for each in (value if isinstance(value, list) else [value])):
            raise self._refusal(number)
        return value

    def _refusal(self, number: int) -> RealgapError:
        return RealgapError(
            f"Line {number} of {self._path.name} is not a JSON object. Write one whole object per line, or one list "
            "of objects."
        )


def _rows_of(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A record itself or, if it is a whole table by columns, as pandas writes one, that table's rows."""
    columns = {name: dict(enumerate(each)) if isinstance(each, list) else each for name, each in record.items()}
    if not columns or not all(isinstance(each, dict) for each in columns.values()):
        yield record
        return
    for index in dict.fromkeys(chain.from_iterable(columns.values())):
        yield {name: cells.get(index) for name, cells in columns.items()}
