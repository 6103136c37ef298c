"""Rows with more or fewer cells than the header.

Some programs leave out the blanks at the end of a row, or add some. But a cell that is lost or split in the middle of
a row shifts the later ones into the wrong columns, which shows in what those columns then hold.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.column import Column
from realgap.data.tables.cells import REMARK, Kind, Vocabulary, bare, is_summary_phrase, kind_of
from realgap.data.tables.quoting import Dialect
from realgap.errors import RealgapError

_CELLS_COMPARED = 20_000
_ROWS_COMPARED = 200
_HABIT = 3
"""So many short rows of one length show that the program which wrote the file leaves out last blanks."""
_FOOT = 10
"""How many lines of footnotes a table may have."""
_OTHER_SEPARATORS = "\t;|,"
_QUOTE_IT = "Put quotes around any value that contains the separator, or name each column in the header."
_FILL_IT = "Where a row lacks a value, leave an empty cell in that value's own column, or NA between spaces."


class Ragged:
    """The rows of one block that hold something. `named` are the positions of the columns that the user named."""

    def __init__(
        self, cells: pl.DataFrame, widths: NDArray[np.intp], dialect: Dialect, named: Sequence[int], is_last: bool
    ) -> None:
        self.cells, self.widths, self.dialect, self.named, self.is_last = cells, widths, dialect, named, is_last
        self._usual = widths == (dialect.width if dialect.width in widths else np.bincount(widths).argmax())
        """The rows as long as the header or, if there are none, those of the commonest length."""

    def remarks(self) -> NDArray[np.bool_]:
        """The lines that are no rows: comments, footnotes, the rest of an unused cell after a line break."""
        found, odd = np.zeros(len(self.widths), np.bool_), ~self._usual
        if odd.any():
            foot = max(len(found) - _FOOT, np.flatnonzero(~odd)[-1] + 1) if self.is_last else len(found)
            firsts = self.cells.to_series().fill_null("").str.strip_chars()
            may_be = (self.widths == 1) | (np.arange(len(found)) >= foot) | firsts.str.starts_with("#").to_numpy()
            for row in np.flatnonzero(odd & may_be).tolist():
                found[row] = self._is_remark(firsts[row], is_alone=self.widths[row] == 1, at_foot=row >= foot)
        return found

    def _is_remark(self, first: str, *, is_alone: bool, at_foot: bool) -> bool:
        if not self._first_column.is_foreign(first):
            return False
        if first.startswith("#") or (at_foot and (REMARK.match(first) or is_summary_phrase(first))):
            return True
        if not is_alone or self.dialect.separator == " " or self._holds_a_row(first):
            return False
        return at_foot or not self._ends_in_used_words  # it may be the rest of the last cell above

    def check(self, remarks: NDArray[np.bool_], start: int, *, is_cut: bool) -> None:
        """Refuse rows whose cells may have shifted. `start` rows came before, and the file may end mid-line."""
        for rows, how_many, fix in self._faults(remarks, is_cut=is_cut):
            where = Column("", self.cells.to_series(), start=start).locate(rows[~remarks])
            raise RealgapError(
                f"In {self.dialect.source}, {where} has {how_many} cells than the header's {self.dialect.width}. {fix}"
            )

    def _faults(self, remarks: NDArray[np.bool_], *, is_cut: bool) -> Iterator[tuple[NDArray[np.bool_], str, str]]:
        odd = ~self._usual & ~remarks
        if (spills := self._spills() & ~remarks).any():
            yield spills, "more", _QUOTE_IT
        if is_cut and odd[-1] and odd.sum() == 1 and self.widths[-1] < self.widths[self._usual][0]:
            yield odd, "fewer", f"If the file was cut short, export it again. {_FILL_IT}"
        for length in map(int, np.unique(self.widths[odd])):
            if not self._are_shifted(rows := odd & (self.widths == length), length):
                continue
            if length > self.dialect.width:
                yield rows, "more", _QUOTE_IT
            else:
                yield rows, "fewer", f"If a line break splits a value, put quotes around that value. {_FILL_IT}"

    @cached_property
    def _first_column(self) -> Vocabulary:
        return Vocabulary(self.cells.to_series().filter(self._usual).head(_CELLS_COMPARED))

    def _holds_a_row(self, text: str) -> bool:
        """Whether a lone cell is a whole row in quotes or with another separator."""
        parts = max((text.split(separator) for separator in _OTHER_SEPARATORS), key=len)
        return len(parts) >= self.dialect.width and any(kind_of(part) != Kind.WORD for part in parts)

    @cached_property
    def _ends_in_used_words(self) -> bool:
        last = self.dialect.width - 1
        return last in self.named and Kind.WORD in map(kind_of, self._sample(self._usual)[last])

    def _spills(self) -> NDArray[np.bool_]:
        beyond = self.cells[:, self.dialect.width :]
        if not beyond.width:
            return np.zeros(len(self.widths), np.bool_)
        return beyond.select(pl.any_horizontal(bare(pl.all()) != "")).to_series().to_numpy()

    def _are_shifted(self, rows: NDArray[np.bool_], length: int) -> bool:
        if self.dialect.separator == " ":  # a blank cannot be told from the spaces around it
            return True
        columns, cells = self._sample(self._usual), self._sample(rows)
        if length == 1:
            return any(map(self._first_column.is_foreign, cells[0]))
        kinds = [set(map(kind_of, column)) - {Kind.BLANK} for column in columns]
        values = [*map(set, columns), set()]
        misfits = [
            any(_misfits(cell, kinds[place], values[place], values[place + 1]) for place, cell in enumerate(row))
            for row in zip(*cells, strict=True)
        ]
        return 2 * sum(misfits) >= len(misfits) or (len(misfits) < _HABIT and self._could_hide_a_shift(kinds, length))

    def _could_hide_a_shift(self, kinds: Sequence[set[Kind]], length: int) -> bool:
        """Whether a used column lies in a run of alike columns of numbers, of which a short row lacks the last."""
        if length >= self.dialect.width or length <= max(self.named, default=0) or not kinds[length]:
            return False
        kind = max(kinds[length])
        runs = (kinds[place:length] for place in self.named)
        return kind != Kind.WORD and any(all(max(each, default=kind) == kind for each in run) for run in runs)

    def _sample(self, rows: NDArray[np.bool_]) -> list[list[str]]:
        """The first of these rows, column by column."""
        most = max(_HABIT, min(_ROWS_COMPARED, _CELLS_COMPARED // self.dialect.width))
        first = self.cells[np.flatnonzero(rows)[:most], : self.dialect.width]
        return [column.to_list() for column in first.select(bare(pl.all()))]


def _misfits(cell: str, kinds: set[Kind], values: set[str], next_values: set[str]) -> bool:
    """Whether a cell is unlike its column's, or is a word of the next column's."""
    if (kind := kind_of(cell)) == Kind.BLANK or not kinds:
        return False
    if kind == Kind.WORD:
        return Kind.WORD not in kinds or (cell in next_values and cell not in values)
    return kinds == {Kind.WORD} or kind > max(kinds)
