"""A table inside a grid of text: the header may have a title above it, and rows may be empty."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

import polars as pl

from realgap.data.names import Header, is_pattern, unnamed_index
from realgap.errors import RealgapError
from realgap.wording import listing

HEADER_ROWS = 100
"""How far down the header may be."""
_PADDING = ' \t\r\n\xa0\ufeff"'
_NUMBER = re.compile(r"[\s+-]*\d[\d\s.,eE+-]*")


def find_header(rows: Iterable[Sequence[str]], names: Sequence[str], source: str) -> tuple[int, Header]:
    """The first row that holds all the named columns, and its index.

    Failing that, the row that holds the most, so that a mistyped name can be reported beside the real ones.
    That prints the row, so it must not be one that could be someone's record.
    """
    candidates = []
    for index, row in enumerate(islice(rows, HEADER_ROWS)):
        if any(cell.strip() for cell in row):
            header = Header(_with_index_named(row), source)
            if all(map(header.holds, names)):
                return index, header
            candidates.append((sum(header.holds(name) for name in names if not is_pattern(name)), index, header))
    if not candidates:
        raise RealgapError(f"{source} is empty. Export it again.")
    most = max(held for held, _, _ in candidates)
    (index, header), *rivals = [(index, header) for held, index, header in candidates if held == most]
    if not most or rivals or any(_NUMBER.fullmatch(cell) for cell in header.names):
        absent = [name for name in names if not header.holds(name)]
        raise RealgapError(
            f"No header with {listing(absent)} in the first {HEADER_ROWS} rows of {source}. "
            "Check the spelling, and that the file has a row of column names."
        )
    return index, header


def _with_index_named(row: Sequence[str]) -> list[str]:
    """pandas and R leave the first cells of the header empty, above the index."""
    levels = len(list(takewhile(lambda cell: not cell.strip(), row)))
    return [*(unnamed_index(level, levels) for level in range(levels)), *row[levels:]]


def suspects(cells: pl.DataFrame, header: Sequence[str]) -> pl.Series:
    """The rows in which these columns hold nothing but blanks and the header's names."""
    idle = _bare(pl.all()).is_in(["", *_names(header)])
    rows = cells[:, :1].select(idle).to_series().arg_true()
    return rows.filter(cells[rows].select(pl.all_horizontal(idle)).to_series())


def without_empty_rows(cells: pl.DataFrame, header: Sequence[str]) -> pl.DataFrame:
    """The rows that hold something, other than the header again, as where two files were joined."""
    rows, names = suspects(cells, header), _names(header)
    found = cells[rows].select(_bare(pl.all()))
    again = pl.all_horizontal(bool(names), *(pl.nth(place) == name for place, name in enumerate(names)))
    for row in found.filter(~again, bool(names)).unique().iter_rows():
        if sorted(filter(None, row)) == sorted(filter(None, names)):
            raise RealgapError("The header comes again with its columns in another order. Join the parts by name.")
    idle = found.select(pl.all_horizontal(pl.all() == "") | again).to_series()
    return cells.filter(~pl.row_index().is_in(rows.filter(idle).implode())) if idle.any() else cells


def _names(header: Sequence[str]) -> list[str]:
    """None if a row of data could be taken for them, as for 0, 1 and 2."""
    names = ["" if name.startswith("(index") else name.strip(_PADDING) for name in header]
    return [] if all(not name or _NUMBER.fullmatch(name) for name in names) else names


def _bare(cells: pl.Expr) -> pl.Expr:
    return cells.str.strip_chars(_PADDING).fill_null("")
