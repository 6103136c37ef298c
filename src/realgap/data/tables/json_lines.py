"""JSON Lines files, and JSON files that hold one table."""

import json
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from realgap.data.columns.column import Column
from realgap.data.tables.failures import reading
from realgap.data.tables.names import Header
from realgap.data.tables.table import Places, Table
from realgap.data.tables.text import JSON_FIX, encoding_notes, find_encoding, open_text
from realgap.errors import RealgapError
from realgap.limits import MOST, check_size
from realgap.wording import listing

_VALUE = "bytes in one JSON value"
_RECORDS_FOR_HEADER = 1_000
_CELLS_AT_ONCE = 1_000_000
# Numbers stay as they were written, so that a long id is not rounded. Python's own NaN is accepted.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The keys of a whole table may stand for its rows, of which Python would keep only the last."""
    if len(found := dict(pairs)) < len(pairs):
        raise RealgapError("A JSON object has the same key twice, so a row or column would be lost. " + JSON_FIX)
    return found


_WARY_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_without_repeats)


class JsonLines(Table):
    """One object per line, whose keys are the columns."""

    def __init__(self, path: Path, names: Sequence[str], encoding: str | None = None) -> None:
        self._path, self._names = path, names
        with reading(path, "JSON Lines"):
            self._encoding = find_encoding(path, encoding, is_json=True)
        self.notes = encoding_notes(path, self._encoding, encoding)
        with closing(self._records()) as records:
            keys = dict.fromkeys(chain.from_iterable(islice(records, _RECORDS_FOR_HEADER)))
            if not all(map(Header(keys).holds, names)):
                keys |= dict.fromkeys(chain.from_iterable(records))
        if not keys:
            raise RealgapError(f"{path.name} is empty. Export it again.")
        self.header = Header(keys, path.name)

    def pieces_at(self, places: Places) -> Iterator[Column]:
        records, start = self._records(), 0
        while block := list(islice(records, _CELLS_AT_ONCE // len(self.header.names) + 1)):
            self._add_late_keys(block, start)
            for name, place in places.items():
                with reading(self._path, "valid text", "Look for half of an emoji, such as \\ud83d."):
                    values = _cells(block, self.header.names[place])
                yield Column(name, values, start=start)
            start += len(block)

    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        with closing(self._records()) as records:
            block = list(islice(records, rows))
        for name, place in places.items():
            key = self.header.names[place]
            if not any(isinstance(record.get(key), list | dict) for record in block):
                with suppress(UnicodeError):
                    yield _cells(block, key).alias(name)

    def _add_late_keys(self, block: list[dict[str, Any]], start: int) -> None:
        """A key that the first records lack is a column too. It must not be one that a name was to stand for."""
        if not (late := sorted(set().union(*block) - self.header.places.keys())):
            return
        if clash := next(iter(self._named(late)), None):
            row = start + next(index for index, record in enumerate(block, 1) if clash in record)
            raise RealgapError(
                f'In {self._path.name}, "{clash}" first occurs in data row {row}. Give every row the same keys, '
                "spelled the same way."
            )
        self.header = Header([*self.header.names, *late], self._path.name)

    def _named(self, keys: Iterable[str]) -> list[str]:
        """Those of these keys that the user's names may stand for."""
        return [key for key in keys if any(map(Header([key]).holds, self._names))]

    def _records(self) -> Generator[dict[str, Any]]:
        with reading(self._path, "JSON"), open_text(self._path, self._encoding) as stream:
            lines = ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())
            for number, line in islice(lines, 1):
                if not line.rstrip().endswith("}") or line.lstrip().startswith("["):  # one document, on any lines
                    line += stream.read(MOST[_VALUE])
                    check_size(self._path.name, _VALUE, len(line), JSON_FIX)
                first = self._decode(number, line, _DECODER if line.lstrip().startswith("[") else _WARY_DECODER)
                yield from first if isinstance(first, list) else self._rows_of(first)
            while block := list(islice(lines, _RECORDS_FOR_HEADER)):
                yield from self._decode_lines(block)

    def _decode_lines(self, lines: list[tuple[int, str]]) -> list[dict[str, Any]]:
        """The lines' records, decoded as one list, which is twice as fast. Line by line only to find a fault."""
        with suppress(json.JSONDecodeError):
            records: list[Any] = _DECODER.decode(f"[{','.join(line for _, line in lines)}]")
            if len(records) == len(lines) and set(map(type, records)) == {dict}:
                return records
        raise self._refusal(next(number for number, line in lines if isinstance(self._decode(number, line), list)))

    def _decode(self, number: int, text: str, decoder: json.JSONDecoder = _DECODER) -> Any:
        try:
            value = decoder.decode(text)
        except json.JSONDecodeError as error:
            raise self._refusal(number + error.lineno - 1 if error.pos < len(text.rstrip()) else number) from None
        if not all(isinstance(each, dict) for each in (value if isinstance(value, list) else [value])):
            raise self._refusal(number)
        return value

    def _refusal(self, number: int) -> RealgapError:
        return RealgapError(
            f"Line {number} of {self._path.name} is not a JSON object. Write one whole object per line, or one list "
            "of objects. If the file was cut short, export it again."
        )

    def _rows_of(self, value: dict[str, Any]) -> Iterable[dict[str, Any]]:
        """A record itself or, if it is a whole table in one of pandas' layouts, that table's rows."""
        nested = {name: each for name, each in value.items() if isinstance(each, dict | list)}
        if not nested or self._named(value.keys() - nested.keys()):
            return [value]
        tables = [each for each in nested.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        if len(tables := [each for each in tables if self._named(each[0])]) == 1:
            return tables[0]
        if tables:
            raise RealgapError(f"{self._path.name} holds {len(tables)} tables. Save the one to read on its own.")
        if isinstance(rows := value.get("data"), list) and "data" not in self._names:
            return (row if isinstance(row, dict) else dict(zip(value["columns"], row, strict=True)) for row in rows)
        if isinstance(first := next(iter(nested.values())), dict) and not self._named(nested):
            if self._named(first):
                return nested.values()  # type: ignore[return-value]
            # Either set of keys may be people's ids, so neither is listed.
            raise RealgapError(f"{self._path.name} has no column {listing(self._names)}. Check the spelling.")
        if len({len(each) for each in nested.values() if isinstance(each, list)}) > 1:
            raise RealgapError(f"The columns of {self._path.name} differ in length. Write null for each blank.")
        columns = {name: dict(enumerate(each)) if isinstance(each, list) else each for name, each in nested.items()}
        indices = dict.fromkeys(chain.from_iterable(columns.values()))
        return ({name: cells.get(index) for name, cells in columns.items()} for index in indices)


def _cells(records: list[dict[str, Any]], name: str) -> pl.Series:
    cells = [cell if (cell := record.get(name)) is None or type(cell) is str else str(cell) for record in records]
    return pl.Series(name, cells, dtype=pl.String)
