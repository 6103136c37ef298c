"""Workbooks, read as the person who opens them sees them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from realgap.data.tables import header_row
from realgap.data.tables.cells import is_number, is_summary_phrase
from realgap.data.tables.failures import reading
from realgap.data.tables.frames import PolarsFrame
from realgap.data.tables.header_row import HEADER_ROWS, ROWS_BELOW, Row, as_header, is_filled
from realgap.data.tables.names import Header, by_position
from realgap.data.tables.sheet_xml import check_workbook, find_unseen
from realgap.data.tables.table import Table
from realgap.errors import RealgapError
from realgap.wording import count, listing

_Range = tuple[tuple[int, int], tuple[int, int]]
_EXACT_INTEGERS = 2**53


def open_excel(path: Path, names: Sequence[str]) -> Table:
    """The one visible sheet that holds the named columns."""
    with reading(path, "an Excel workbook", "Save it again, without a password."):
        check_workbook(path)
        with CalamineWorkbook.from_path(path) as book:
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            visible = [
                _Sheet(path, book, each.name, names) for each in sheets if each.visible == SheetVisibleEnum.Visible
            ]
            if holding := [sheet for sheet in visible if sheet.found]:
                return _only(holding).table()
            hidden = (each.name for each in sheets if each.visible != SheetVisibleEnum.Visible)
            if name := next((name for name in hidden if _Sheet(path, book, name, names).found), None):
                raise RealgapError(
                    f'In {path.name}, only the hidden sheet "{name}" has all of {listing(names)}. If it is the one '
                    "to read, unhide it. If not, check the spelling."
                )
            return _nearest(visible, names)


@dataclass(frozen=True)
class _HeaderRow:
    header: Header
    first_row: int
    """How many rows come before the first of data."""


class _Sheet:
    """Rows and columns count from the first that hold something."""

    def __init__(self, path: Path, book: CalamineWorkbook, name: str, names: Sequence[str]) -> None:
        self.path, self.name, self._names = path, name, names
        has_merges = path.suffix.lower() != ".ods"  # as far as calamine can tell
        self._sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        self._corner = self._sheet.start or (0, 0)
        merges = self._sheet.merged_cell_ranges if has_merges else []
        self._merges = [(self._within(first), self._within(last)) for first, last in merges]
        self.top = [[_text(cell) for cell in row] for row in self._rows(HEADER_ROWS + ROWS_BELOW)]

    @cached_property
    def found(self) -> _HeaderRow | None:
        """The first row that holds all the named columns."""
        for index, row in enumerate(self.top[:HEADER_ROWS]):
            header = as_header(row, self.path.name)
            if all(map(header.holds, self._names)) and is_filled(row):
                below = list(islice(filter(is_filled, self.top[index + 1 :]), ROWS_BELOW))
                if not header_row.is_data(header, self._names, below):
                    header_row.check_title(self.top[:index], below, self.path.name)
                    return _HeaderRow(header, index + 1)
        return self._without_header() if header_row.are_positions(self._names) and self.top else None

    @cached_property
    def cells(self) -> pl.DataFrame:
        """The rows below the header that hold something, as text."""
        assert self.found
        rows, first = self._rows(None), self.found.first_row
        _fill_across(rows, [merge for merge in self._merges if merge[0][0] >= first])
        unseen = find_unseen(self.path, self.name)
        self._blank_uncalculated(rows, map(self._within, unseen.uncalculated))
        columns = list(zip(*rows[first:], strict=True)) or [()] * len(rows[0])
        cells = pl.DataFrame({str(place): _texts(column) for place, column in enumerate(columns)})
        filled = ~header_row.empty_rows(cells, self.found.header.names)
        in_sheet = np.flatnonzero(filled) + first + self._corner[0]
        self._check_none_hidden(unseen.hidden_rows.intersection(in_sheet.tolist()))
        return cells.filter(filled)

    def table(self) -> Table:
        assert self.found
        return PolarsFrame(self.cells, self.found.header)

    def _within(self, cell: tuple[int, int]) -> tuple[int, int]:
        return cell[0] - self._corner[0], cell[1] - self._corner[1]

    def _rows(self, most: int | None) -> list[list[Any]]:
        """A cell that is merged down a column counts in each of its rows."""
        rows: list[list[Any]] = self._sheet.to_python(nrows=most)
        for (top, left), (bottom, _) in self._merges:
            if 0 <= top < len(rows) and 0 <= left < len(rows[top]):
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
        return rows

    def _without_header(self) -> _HeaderRow:
        """Column A is the first, even if it is empty. Anything above the first row of numbers is a title."""
        first = next(
            (index for index, row in enumerate(self.top) if sum(map(bool, row)) > 1 or any(map(is_number, row))), 0
        )
        return _HeaderRow(
            Header(by_position(self._corner[1] + len(self.top[0]))[self._corner[1] :], self.path.name), first
        )

    def _blank_uncalculated(self, rows: list[list[Any]], cells: Iterable[tuple[int, int]]) -> None:
        assert self.found
        used = self.found.header.places_of(self._names)
        for row, column in sorted(cells):
            if self.found.first_row <= row < len(rows) and 0 <= column < len(rows[row]):
                rows[row][column] = ""
                if column in used and row < len(rows) - 1 and not any(is_summary_phrase(_text(c)) for c in rows[row]):
                    raise RealgapError(
                        f'In {self.path.name}, the formulas of "{self.found.header.names[column]}" have never been '
                        "calculated. Open the workbook in Excel and save it."
                    )

    def _check_none_hidden(self, rows: frozenset[int]) -> None:
        if rows:
            raise RealgapError(
                f'In {self.path.name}, sheet "{self.name}" hides or filters out {count(len(rows), "row")}, the first '
                f"being row {min(rows) + 1}. To read every row, clear the filter and unhide them. To read only those "
                "shown, copy the visible cells to a new workbook."
            )


def _only(sheets: Sequence[_Sheet]) -> _Sheet:
    """A sheet with no rows, or a copy, is no rival."""
    first, *rest = [sheet for sheet in sheets if len(sheet.cells)] or sheets[:1]
    assert first.found
    names = first.found.header.names
    if rivals := [
        s.name for s in rest if not (s.found and s.found.header.names == names and s.cells.equals(first.cells))
    ]:
        raise RealgapError(
            f"In {first.path.name}, the sheets {listing([first.name, *rivals])} all have these columns, with different "
            "rows. Hide all but the one to read (right-click its tab) and save. If they are parts of one table, "
            "put their rows on one sheet."
        )
    return first


def _nearest(sheets: Sequence[_Sheet], names: Sequence[str]) -> Table:
    """No sheet holds all the names, so the header that comes nearest says which it lacks."""
    rows: list[Row] = [row for sheet in sheets for row in sheet.top[:HEADER_ROWS]]
    distinct = list(dict.fromkeys(map(tuple, rows)))
    header = header_row.nearest_header(distinct, names, sheets[0].path.name)[1]
    return PolarsFrame(pl.DataFrame(schema=dict.fromkeys(map(str, range(len(header.names))), pl.String)), header)


def _fill_across(rows: list[list[Any]], merges: Iterable[_Range]) -> None:
    """A cell that is merged across columns counts in each, unless it is all that its row holds, as a remark is."""
    for (top, left), (bottom, right) in merges:
        for row in rows[top : bottom + 1]:
            if 0 <= left < len(row) and sum(cell != "" for cell in row) > 1:
                row[left : right + 1] = [row[left]] * len(row[left : right + 1])


def _texts(cells: Sequence[Any]) -> pl.Series:
    """Numbers keep all their digits, whatever the format shows."""
    kinds = set(map(type, cells))
    if kinds == {float}:
        return pl.Series(cells, dtype=pl.Float64).cast(pl.String).str.strip_suffix(".0")
    texts = pl.Series(cells if kinds == {str} else list(map(_text, cells)), dtype=pl.String)
    return texts.set(texts == "", None)


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < _EXACT_INTEGERS else cell)
