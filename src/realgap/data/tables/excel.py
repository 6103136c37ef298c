"""Workbooks, read as the person who opens them sees them."""

from collections.abc import Iterable, Sequence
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
            tabs = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            hidden = [tab.name for tab in tabs if tab.visible != SheetVisibleEnum.Visible]
            visible = [_Sheet(path, book, tab.name, names) for tab in tabs if tab.name not in hidden]
            if holding := [sheet for sheet in visible if sheet.header]:
                return _only(holding)
            if name := next((name for name in hidden if _Sheet(path, book, name, names).header), None):
                raise RealgapError(
                    f'In {path.name}, only the hidden sheet "{name}" has all of {listing(names)}. If it is the one '
                    "to read, unhide it. If not, check the spelling."
                )
            return _nearest(visible, names)


class _Sheet:
    """One sheet of a workbook. Its rows and columns count from the first that hold something."""

    def __init__(self, path: Path, book: CalamineWorkbook, name: str, names: Sequence[str]) -> None:
        self.path, self.name, self._names = path, name, names
        has_merges = path.suffix.lower() != ".ods"  # as far as calamine can tell
        self._sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        self._corner = self._sheet.start or (0, 0)
        merges = self._sheet.merged_cell_ranges if has_merges else []
        self._merges = [(self._within(first), self._within(last)) for first, last in merges]
        self.top = [[_text(cell) for cell in row] for row in self._rows(HEADER_ROWS + ROWS_BELOW)]
        self.header, self._first_row = self._find_header()

    def _find_header(self) -> tuple[Header | None, int]:
        """The first row that holds all the named columns, if any does, and how many rows come before the data."""
        for index, row in enumerate(self.top[:HEADER_ROWS]):
            header = as_header(row, self.path.name)
            if all(map(header.holds, self._names)) and is_filled(row):
                below = list(islice(filter(is_filled, self.top[index + 1 :]), ROWS_BELOW))
                if not header_row.is_data(header, self._names, below):
                    header_row.check_title(self.top[:index], below, self.path.name)
                    return header, index + 1
        return self._without_header() if header_row.are_positions(self._names) and self.top else (None, 0)

    @cached_property
    def cells(self) -> pl.DataFrame:
        """The rows below the header that hold something, as text."""
        assert self.header
        rows, first = self._rows(None), self._first_row
        _fill_across(rows, [merge for merge in self._merges if merge[0][0] >= first])
        unseen = find_unseen(self.path, self.name)
        self._blank_uncalculated(rows, map(self._within, unseen.uncalculated), self.header)
        columns = list(zip(*rows[first:], strict=True)) or [()] * len(rows[0])
        cells = pl.DataFrame({str(place): _texts(column) for place, column in enumerate(columns)})
        filled = ~header_row.empty_rows(cells, self.header.names)
        in_sheet = np.flatnonzero(filled) + first + self._corner[0]
        if hidden := unseen.hidden_rows.intersection(in_sheet.tolist()):
            raise RealgapError(
                f'In {self.path.name}, sheet "{self.name}" hides or filters out {count(len(hidden), "row")}, the first '
                f"being row {min(hidden) + 1}. To read every row, clear the filter and unhide them. To read only those "
                "shown, copy the visible cells to a new workbook."
            )
        return cells.filter(filled)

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

    def _without_header(self) -> tuple[Header, int]:
        """Column A is the first, even if it is empty. Anything above the first row of numbers is a title."""
        data = (index for index, row in enumerate(self.top) if sum(map(bool, row)) > 1 or any(map(is_number, row)))
        return Header(by_position(self._corner[1] + len(self.top[0]))[self._corner[1] :], self.path.name), next(data, 0)

    def _blank_uncalculated(self, rows: list[list[Any]], cells: Iterable[tuple[int, int]], header: Header) -> None:
        used = header.places_of(self._names)
        for row, column in sorted(cells):
            if self._first_row <= row < len(rows) and 0 <= column < len(rows[row]):
                rows[row][column] = ""
                if column in used and row < len(rows) - 1 and not any(is_summary_phrase(_text(c)) for c in rows[row]):
                    raise RealgapError(
                        f'In {self.path.name}, the formulas of "{header.names[column]}" have never been '
                        "calculated. Open the workbook in Excel and save it."
                    )


def _only(sheets: Sequence[_Sheet]) -> Table:
    """The table of the one sheet among these, not counting copies of it and sheets with no rows."""
    first, *rest = [sheet for sheet in sheets if len(sheet.cells)] or sheets[:1]
    names = {sheet: sheet.header.names for sheet in sheets if sheet.header}
    if rivals := [sheet.name for sheet in rest if names[sheet] != names[first] or not sheet.cells.equals(first.cells)]:
        raise RealgapError(
            f"In {first.path.name}, the sheets {listing([first.name, *rivals])} all have these columns, with different "
            "rows. Hide all but the one to read (right-click its tab) and save. If they are parts of one table, "
            "put their rows on one sheet."
        )
    return PolarsFrame(first.cells, first.header)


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
