"""A table inside a grid of text: the header may have a title above it, and rows may be empty."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

import polars as pl

from realgap.data.names import Header
from realgap.data.wording import listing
from realgap.errors import RealgapError

HEADER_ROWS = 100
"""How far down the header may be."""


def find_header(rows: Iterable[Sequence[str]], names: Sequence[str], source: str) -> tuple[int, Header]:
    """The first row that holds the most of the named columns, and its index.

    A row that holds none is not offered as the header, since its cells may be someone's record.
    """
    best, most, filled = None, 0, False
    for index, row in enumerate(islice(rows, HEADER_ROWS)):
        if not any(cell.strip() for cell in row):
            continue
        header, filled = Header(row, source), True
        held = [name for name in names if header.holds(name)]
        if len(held) == len(names):
            return index, header
        # A number or a bare "*" is as likely to fit a cell of data.
        if len(held) > most and any(re.search(r"[^\W\d_]", name) for name in held):
            best, most = (index, header), len(held)
    if not filled:
        raise RealgapError(f"{source} is empty. Export it again.")
    if best is None:
        raise RealgapError(
            f"None of the columns {listing(names)} is in the first {HEADER_ROWS} rows of {source}. "
            "Check their spelling, and that the file has a row of column names."
        )
    return best


def without_empty_rows(cells: pl.DataFrame) -> pl.DataFrame:
    """The rows that have something in them."""

    def blank(columns: pl.Expr) -> pl.Expr:
        return columns.str.strip_chars().fill_null("") == ""

    suspects = cells.select(blank(pl.first())).to_series().arg_true()
    if suspects.is_empty():
        return cells
    empty = suspects.filter(cells[suspects].select(pl.all_horizontal(blank(pl.all()))).to_series())
    return cells.filter(~pl.row_index().is_in(empty.implode()))
