"""CSV, TSV and their kin."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import polars as pl

from realgap.data.column import Column
from realgap.data.readers.failures import reading
from realgap.data.readers.grid import find_header, suspects, without_empty_rows
from realgap.data.readers.text import find_encoding, open_text
from realgap.data.table import Table
from realgap.errors import RealgapError

_SEPARATORS = "\t;,|"
_LETTERS_AT_ONCE = 2**23
_LETTERS_SNIFFED = 2**12
_FIX = "Check for a stray quotation mark, or export it again as CSV UTF-8."


class Delimited(Table):
    """Read as text, a block of rows at a time. What a cell means is left to whoever uses its column."""

    def __init__(self, path: Path, names: Sequence[str]) -> None:
        self._path = path
        with reading(path, "CSV", _FIX):
            self._encoding = find_encoding(path)
            with open_text(path, self._encoding) as stream:
                rows = (cells for _, cells in _opening_rows(stream))
                self._header_row, self.header = find_header(rows, names, path.name)

    def pieces(self, names: Sequence[str]) -> Iterator[Column]:
        places = {name: place for place, name in enumerate(self.header.names)}
        start = 0
        with reading(self._path, "CSV", _FIX), open_text(self._path, self._encoding) as stream:
            dialect, _ = next(islice(_opening_rows(stream), self._header_row, None))
            for block in _blocks(stream):
                cells = self._parse(block, dialect, start, [places[name] for name in names])
                for name in names:
                    yield Column(name, cells[str(places[name])], semicolons=dialect.delimiter == ";", start=start)
                start += len(cells)

    def _head(self, places: Mapping[str, int], rows: int) -> Iterable[pl.Series]:
        with reading(self._path, "CSV", _FIX), open_text(self._path, self._encoding) as stream:
            dialect, _ = next(islice(_opening_rows(stream), self._header_row, None))
            cells = self._parse(_closed(list(islice(stream, rows)), stream), dialect, 0, list(places.values()))
        return (cells[str(place)].alias(name) for name, place in places.items())

    def _parse(self, block: str, dialect: type[csv.Dialect], start: int, wanted: list[int]) -> pl.DataFrame:
        separator, width = dialect.delimiter, len(self.header.names)
        if dialect.skipinitialspace:
            block = block.replace(f'{separator} "', f'{separator}"')
        # One column more than the header has, to catch the rows that spill over.
        places = separator.join(map(str, range(width + 1)))
        text = f"{places}\n{block}".encode()
        read = partial(pl.read_csv, text, separator=separator, infer_schema=False, truncate_ragged_lines=True)
        cells, names = read(columns=sorted({0, *wanted, width})), self.header.names
        if len(suspects(cells, names)):  # only all its cells can show that a row is empty
            cells = without_empty_rows(read(), names)
        spill = cells[str(width)]
        if (spills := (spill.str.strip_chars().fill_null("") != "").to_numpy()).any():
            raise RealgapError(
                f"In {self._path.name}, {Column('', spill, start=start).locate(spills)} has more cells than "
                f"the header's {width}. Put quotes around any value that contains the separator."
                + " If the rows start with their names, as R writes them, save it without those."
                * bool(spills.all())
            )
        return cells


def _opening_rows(stream: TextIO) -> Iterator[tuple[type[csv.Dialect], list[str]]]:
    """Each row in its own dialect, since a title does not follow the table's."""
    sniffer = csv.Sniffer()
    for line in stream:
        sniffer.preferred = sorted(_SEPARATORS, key=line.count, reverse=True)
        try:
            dialect = sniffer.sniff(line[:_LETTERS_SNIFFED], _SEPARATORS)
        except csv.Error:
            dialect = csv.excel
        yield dialect, next(csv.reader(chain([line], stream), delimiter=dialect.delimiter, skipinitialspace=True))


def _blocks(stream: TextIO) -> Iterator[str]:
    """Runs of whole rows. None is short, so each has enough numbers to show how they are written."""
    following = _whole_rows(stream)
    while block := following:
        following = _whole_rows(stream)
        if len(following) < _LETTERS_AT_ONCE:
            block, following = block + following, ""
        yield block


def _whole_rows(stream: TextIO) -> str:
    return _closed([stream.read(_LETTERS_AT_ONCE), stream.readline()], stream)


def _closed(parts: list[str], stream: TextIO) -> str:
    quotes = sum(part.count('"') for part in parts)
    while quotes % 2 and (line := stream.readline()):
        parts.append(line)
        quotes += line.count('"')
    return "".join(parts)
