"""A table inside a grid of text: the header may have a title above it, and rows may be empty."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, repeat

import polars as pl

from realgap.data.names import Header, is_pattern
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
            header = Header(row, source)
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


def without_empty_rows(cells: pl.DataFrame, header: Sequence[str]) -> pl.DataFrame:
    """The rows that hold something, other than the header again, as where two files were joined."""

    def blank(column: str, name: str) -> pl.Expr:
        return pl.col(column).str.strip_chars(_PADDING).fill_null("").is_in(["", name.strip(_PADDING)])

    blanks = [blank(*each) for each in zip(cells.columns, chain(header, repeat("")), strict=False)]
    suspects = cells.select(blanks[0]).to_series().arg_true()
    if suspects.is_empty():
        return cells
    empty = suspects.filter(cells[suspects].select(pl.all_horizontal(blanks)).to_series())
    return cells.filter(~pl.row_index().is_in(empty.implode()))
