"""Which row of a sheet or text file is its header. It may have a title above it, come again or be absent."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from realgap.data.columns.spelling import fold
from realgap.data.tables.cells import PADDING, Kind, bare, is_number, is_summary_phrase, kind_of
from realgap.data.tables.names import Header, by_position, is_pattern, unnamed_index
from realgap.errors import RealgapError
from realgap.wording import listing

Row = Sequence[str]
HEADER_ROWS = 100
"""How far down the header may be."""
ROWS_BELOW = 20
"""So many rows below a header show what its table's rows look like."""
_DECORATION = PADDING + "-=+:|"
_RULE = r"^[\s+:|]*[-=]{3}[-=\s+:|]*$|^-+$"


def as_header(row: Row, source: str) -> Header:
    """A row as column names. pandas and R leave its first cells empty, above the index."""
    levels = len(list(takewhile(lambda cell: not cell.strip(), row)))
    return Header([*(unnamed_index(level, levels) for level in range(levels)), *row[levels:]], source)


def are_positions(names: Sequence[str]) -> bool:
    """Whether the user names the columns as those of a file with no header."""
    return bool(names) and all(fold(name).startswith("column_") for name in names)


def is_filled(row: Row) -> bool:
    """Whether it is neither empty nor a rule of dashes."""
    return any(cell.strip(_DECORATION) for cell in row)


def is_data(header: Header, names: Sequence[str], below: Sequence[Row]) -> bool:
    """Whether the cells that bear these names are only values: numbers, or words that come again below them."""
    own = [name for name in header.names if name not in header.index_names]
    if own in ([str(first + place) for place in range(len(own))] for first in (0, 1)):
        return False  # pandas numbers its columns so
    others = [row for row in below if len(row) == len(header.names) and any(map(is_number, row))]
    return bool(names) and all(
        is_number(name := header.names[place]) or any(row[place] == name for row in others)
        for place in header.places_of(names)
    )


def check_title(above: Sequence[Row], below: Sequence[Row], source: str) -> None:
    """Refuse a header that has rows of data above it, as after sorting a file with its header."""
    shapes = {_shape(row) for row in below if any(map(is_number, row))}
    if any(_shape(row) in shapes and not any(map(is_summary_phrase, row)) for row in above):
        raise RealgapError(
            f"In {source}, there are rows like the table's own above its header. If they are data, move the header "
            "to the top. If not, delete them."
        )


def nearest_header(rows: Iterable[Row], names: Sequence[str], source: str) -> tuple[int, Header]:
    """Where no row holds all the names, the one that holds the most, and its index.

    With it a mistyped name can be reported beside the real ones. That prints the row, so it must not be one that
    could be someone's record.
    """
    headers = {index: as_header(row, source) for index, row in enumerate(rows) if is_filled(row)}
    if not headers:
        raise RealgapError(f"{source} is empty. Export it again.")
    exact = [name for name in names if not is_pattern(name)]
    held = {index: sum(map(each.holds, exact)) for index, each in headers.items()}
    best, *rivals = [index for index in held if held[index] == max(held.values())]
    if held[best] and not rivals and not any(map(is_number, headers[best].names)):
        return best, headers[best]
    absent = [name for name in names if not headers[best].holds(name)] or names
    first, second = by_position(2)
    raise RealgapError(
        f"No header with {listing(absent)} in the first {HEADER_ROWS} rows of {source}. Check the spelling. If "
        f"the file has no row of column names, name every column by its position: {first}, {second} and so on."
    )


def suspects(cells: pl.DataFrame, header: Sequence[str]) -> pl.Series:
    """The rows in which these columns hold nothing but blanks, dashes and the header's names."""
    names = [name.strip(_DECORATION) for name in _names(header)]
    idle = pl.all().str.strip_chars(_DECORATION).is_in(["", *names]).fill_null(True)
    rows = cells[:, :1].select(idle).to_series().arg_true()
    return rows.filter(cells[rows].select(pl.all_horizontal(idle)).to_series()) if len(rows) else rows


def empty_rows(cells: pl.DataFrame, header: Sequence[str]) -> NDArray[np.bool_]:
    """The rows that hold nothing but blanks, a rule of dashes or the header again, as where two files were joined."""
    empty, rows, names = np.zeros(len(cells), np.bool_), suspects(cells, header), _names(header)
    if not len(rows):
        return empty
    found = cells[rows].select(bare(pl.all()))
    again = pl.all_horizontal(bool(names), *(pl.nth(place) == name for place, name in enumerate(names)))
    for row in found.filter(~again, bool(names)).unique().iter_rows():
        if sorted(filter(None, row)) == sorted(filter(None, names)):
            raise RealgapError("The header comes again with its columns in another order. Join the parts by name.")
    blank = pl.all_horizontal((pl.all() == "") | pl.all().str.contains(_RULE))
    empty[rows.filter(found.select(blank | again).to_series()).to_numpy()] = True
    return empty


def _shape(row: Row) -> tuple[tuple[bool, bool], ...]:
    return tuple((kind == Kind.BLANK, kind == Kind.WORD) for kind in map(kind_of, row))


def _names(header: Sequence[str]) -> list[str]:
    """The header as the file has it, or no names if a row of data could be taken for it, as for 0, 1 and 2."""
    names = ["" if name.startswith("(index") else name.strip(PADDING) for name in header]
    return [] if all(not name or is_number(name) for name in names) else names
