"""Excel workbooks."""

from collections.abc import Sequence
from pathlib import Path

import fastexcel
import polars as pl

from realgap.data.names import Header
from realgap.data.readers.failures import reading
from realgap.data.readers.frames import PolarsFrame
from realgap.data.readers.grid import HEADER_ROWS, find_header, without_empty_rows
from realgap.data.readers.sizes import check_workbook
from realgap.data.table import Table
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.wording import listing


def open_excel(path: Path, names: Sequence[str]) -> Table:
    """The first sheet that holds the most of the named columns."""
    with reading(path, "an Excel workbook", "Save it again, without a password."):
        check_workbook(path)
        book = fastexcel.read_excel(path)
        found, problems = {}, []
        for sheet in book.sheet_names:
            rows = book.load_sheet(sheet, header_row=None, n_rows=HEADER_ROWS, dtypes="string").to_polars()
            try:
                found[sheet] = find_header(rows.fill_null("").iter_rows(), names, path.name)
            except RealgapError as problem:
                problems.append(problem)
        if not found:
            raise problems[0]
        held = {sheet: _held(header, names) for sheet, (_, header) in found.items()}
        chosen, *rivals = [sheet for sheet in held if held[sheet] == max(held.values())]
        header_row, header = found[chosen]
        table = PolarsFrame(without_empty_rows(_cells(book, chosen).slice(header_row + 1), header.names), header)
    if rivals:
        message = f'Read sheet "{chosen}" of {path.name}, and not {listing(rivals)}, which has the same columns.'
        table.notes = (Note("several-sheets", message),)
    return table


def _held(header: Header, names: Sequence[str]) -> int:
    return sum(map(header.holds, names))


def _cells(book: fastexcel.ExcelReader, sheet: str) -> pl.DataFrame:
    """Every cell as text. fastexcel's text has nine decimals at most, so a number that lost some is redone."""
    texts = book.load_sheet(sheet, header_row=None, dtypes="string").to_polars()
    numbers = book.load_sheet(sheet, header_row=None, dtypes="float").to_polars()
    return texts.select(
        pl.when(pl.col(text.name).cast(pl.Float64, strict=False) != number)
        .then(number.cast(pl.String))
        .otherwise(text)
        .alias(text.name)
        for text, number in zip(texts, numbers, strict=True)
    )
