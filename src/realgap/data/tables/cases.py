"""Any table, less its rows that are no cases."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.column import Column, is_packed_text, packed_text
from realgap.data.tables.table import Places, Table, is_plain, whole_columns
from realgap.data.tables.totals import left_out_note, may_have_non_cases, non_cases

_COLUMNS_COMPARED = 12
"""The first few columns and the last hold whatever word marks a row of totals, and a few used ones its numbers."""
_ROWS_LOOKED_AT = 1_000


class Cases(Table):
    """The first `read` settles which rows are left out, and from then on every column lacks the same ones.

    Only if the columns of that read look odd is the source read once more.
    """

    def __init__(self, source: Table, names: Sequence[str]) -> None:
        self._source, self._names = source, names
        self.header, self.notes = source.header, source.notes
        self._is_settled = False
        self._is_case: NDArray[np.bool_] | None = None

    def read(self, names: Mapping[str, str], missing: frozenset[str] = frozenset()) -> dict[str, Column]:
        columns = super().read(names, missing)
        if self._is_settled or not columns:
            return columns
        self._is_settled, self.header, self.notes = True, self._source.header, self._source.notes
        if any(map(may_have_non_cases, columns.values())):
            self._find_non_cases(len(next(iter(columns.values()))))
        return {name: self._cases_of(column) for name, column in columns.items()}

    def pieces_at(self, places: Places) -> Iterator[Column]:
        return map(self._cases_of, self._source.pieces_at(places))

    def head_at(self, places: Places, rows: int) -> Iterable[pl.Series]:
        if self.source_rows is None:
            return self._source.head_at(places, rows)
        first = self.source_rows[:rows]
        return (each.gather(first[first < len(each)]) for each in self._source.head_at(places, int(first[-1]) + 1))

    def fractions(self) -> Collection[int]:
        return self._source.fractions()

    def matrix(self, names: Sequence[str]) -> NDArray[Any] | None:
        return self._source.matrix(names) if self._is_case is None else None

    def _find_non_cases(self, rows: int) -> None:
        width, used = len(self.header.names), self.header.places_of(self._names)[:_COLUMNS_COMPARED]
        places = {str(place): place for place in sorted({*range(width)[:_COLUMNS_COMPARED], *used, width - 1})}
        plain = [each.name for each in self._source.head_at(places, _ROWS_LOOKED_AT) if is_plain(each.dtype)]
        whole = whole_columns(self._source.pieces_at({name: places[name] for name in plain}))
        columns = [column.values.alias(name) for name, column in whole.items() if len(column) == rows]
        found = non_cases(columns, set(map(str, used))) if columns else {}
        if (left_out := np.logical_or.reduce(list(found.values()))).any() and not left_out.all():
            self._is_case, self.source_rows = ~left_out, np.flatnonzero(~left_out)
            self.notes += left_out_note(self.header.source, {sort: int(each.sum()) for sort, each in found.items()})

    def _cases_of(self, piece: Column) -> Column:
        if self._is_case is None or self.source_rows is None:
            return piece
        kept = np.ones(len(piece), np.bool_)
        known = self._is_case[piece.start : piece.start + len(piece)]
        kept[: len(known)] = known
        values = piece.values.filter(kept)
        if is_packed_text(values):  # which would still list the words of the rows left out
            values = packed_text(values.cast(pl.String), np.arange(len(values)))
        return replace(piece, values=values, start=int(self.source_rows.searchsorted(piece.start)))
