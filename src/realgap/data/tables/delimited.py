"""CSV, TSV and their kin."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from realgap.data.columns.column import Column
from realgap.data.tables.failures import reading
from realgap.data.tables.header_row import empty_rows, suspects
from realgap.data.tables.layout import find_layout
from realgap.data.tables.quoting import Block, blocks
from realgap.data.tables.ragged import Ragged
from realgap.data.tables.table import Places, Table
from realgap.data.tables.text import encoding_notes, find_encoding, open_text
from realgap.data.tables.totals import TEXT, left_out_note
from realgap.errors import RealgapError

_LETTERS_AT_ONCE = 2**23
_FIX = "Export it again as CSV UTF-8."
_SPILL = 20
"""How many cells past the header's last are read, to find a row that has too many."""


class Delimited(Table):
    """Read as text, a block of rows at a time. What a cell means is left to whoever uses its column."""

    def __init__(self, path: Path, names: Sequence[str], encoding: str | None = None) -> None:
        self._path = path
        with reading(path, "CSV", _FIX):
            self._codec = find_encoding(path, encoding)
            with open_text(path, self._codec, newline="") as stream:
                # A carriage return ends every line only if it ends the first.
                self._newline = None if stream.readline().endswith("\r") else "\n"
            with open_text(path, self._codec, self._newline) as stream:
                self._layout = find_layout(stream, names, path.name)
        self.header = self._layout.header
        self._named = self.header.places_of(names)
        self.notes = self._encoding_notes = encoding_notes(path, self._codec, encoding)

    def pieces_at(self, places: Places) -> Iterator[Column]:
        start, remarks, semicolons = 0, 0, self._layout.dialect.separator == ";"
        for block in self._blocks(_LETTERS_AT_ONCE):
            cells, left_out = self._rows(block, places.values(), start)
            for name, place in places.items():
                yield Column(name, cells[str(place)], semicolons=semicolons, start=start)
            start, remarks = start + len(cells), remarks + left_out
        self.notes = (*self._encoding_notes, *left_out_note(self.header.source, {TEXT: remarks}))

    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        """Faults are left to the full reading, which has more rows to judge them by."""
        wanted = sorted(set(places.values()))
        parts = [pl.DataFrame(schema=dict.fromkeys(map(str, wanted), pl.String))]
        letters = min(_LETTERS_AT_ONCE, rows * self._layout.row_letters)
        with suppress(RealgapError), closing(self._blocks(letters)) as found:
            while sum(map(len, parts)) < rows and (block := next(found, None)):
                parts.append(self._rows(block, wanted, None)[0][parts[0].columns])
        cells = pl.concat(parts).head(rows).to_dict()
        return [cells[str(place)].alias(name) for name, place in places.items()]

    def _blocks(self, letters: int) -> Generator[Block]:
        with reading(self._path, "CSV", _FIX), open_text(self._path, self._codec, self._newline) as stream:
            skipped = sum(1 for _ in islice(stream, self._layout.first_line))
            yield from blocks(stream, self._layout.dialect, letters, skipped)

    def _rows(self, block: Block, wanted: Iterable[int], start: int | None) -> tuple[pl.DataFrame, int]:
        """The block's rows of data, and how many lines of text were left out. With no `start`, none is refused."""
        names, width = self.header.names, len(self.header.names)
        is_regular = block.widths.min() == block.widths.max()
        if is_regular and block.widths[0] <= width:
            cells = self._parse(block, sorted({0, *wanted}))
            if not len(suspects(cells, names)):  # only all its cells can show that a row is empty
                return cells, 0
        cells = self._parse(block, range(max(width, min(int(block.widths.max()), width + _SPILL))))
        filled = ~empty_rows(cells, names)
        if not filled.any():
            return cells.clear(), 0
        ragged = Ragged(cells.filter(filled), block.widths[filled], self._layout.dialect, self._named, block.is_last)
        remarks = ragged.remarks()
        if start is not None:
            ragged.check(remarks, start, is_cut=block.is_cut)
        return ragged.cells.filter(~remarks), int(np.count_nonzero(remarks))

    def _parse(self, block: Block, places: Sequence[int]) -> pl.DataFrame:
        separator = self._layout.dialect.separator
        header = separator.join(map(str, range(max(len(self.header.names), places[-1] + 1))))
        with reading(self._path, "CSV", _FIX):
            text = f"{header}\n".encode() + block.text
            cells = pl.read_csv(
                text, separator=separator, columns=list(places), infer_schema=False, truncate_ragged_lines=True
            )
            assert len(cells) == len(block.widths), "Polars has counted other rows"
        return cells
