"""Where the rows of a text file end, which is a matter of which quotation marks quote.

Polars pairs every quotation mark with the next, so one stray mark would merge rows. It is only given text that is
known to keep the rules of CSV. Any other is first read by Python's csv module and written out again.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from realgap.data.tables.cells import Kind, is_number, kind_of
from realgap.data.tables.punctuation import Punctuation
from realgap.errors import RealgapError
from realgap.limits import MOST

_WITH_RETURN = re.compile(r"^.*\r.*$", re.MULTILINE)
_BACKSLASHES = {"escapechar": "\\"}
_AROUND = re.compile(r"""^\s*"([^"]*)"?\s*$""")
_ROW_COUNT = re.compile(r"^(\(\d+ rows?( affected)?\)|\d+ rows? (in set|selected).*)$", re.MULTILINE)
"""How SQL Server, PostgreSQL, MySQL and Oracle end a result, within so many letters of the end."""
_TAIL = 200
_FEW_NOTES = 10
_LINES_COMPARED = 6
_COLUMNS_PER_MISFIT = 5
"""A wide table may have further columns of free text."""

csv.field_size_limit(max(csv.field_size_limit(), MOST["bytes in one row"]))


class Dialect(NamedTuple):
    separator: str
    width: int
    """The number of cells in the header."""
    source: str
    is_spaced: bool = False
    """Whether a space follows each separator, even before a quotation mark."""


class Block(NamedTuple):
    """Whole rows, in UTF-8 that keeps the rules of CSV."""

    text: bytes
    widths: NDArray[np.intp]
    """The number of cells in each row."""
    lines: int
    is_last: bool
    is_cut: bool
    """Whether the file ends here, with no line end."""


def blocks(stream: TextIO, dialect: Dialect, letters: int, line: int) -> Iterator[Block]:
    """The rest of a file, from the given `line` on. No block is short, so each shows how its numbers are written."""
    text, following = "", _whole_lines(stream, letters)
    while following:
        text, following = text + following, _whole_lines(stream, max(letters, len(text)))
        if len(following) < letters:
            text, following = text + following, ""
        is_last = not following or len(text) > MOST["bytes in one row"]  # no quoted cell is that long
        block, text = _whole_rows(_tidied(text, dialect), dialect, line, is_last=is_last)
        line += block.lines
        if block.lines:
            yield block


def first_record(lines: Iterable[str], separator: str) -> tuple[list[str], int]:
    """The cells of the row that starts at the first of these lines, and how many lines it takes."""
    lines = iter(lines)
    first = _unpadded(next(lines), separator).replace("\r\n", "\n").replace("\r", " ")
    cells, used = _strictly(first, lines, separator)
    return (_leniently(first, separator), 1) if cells is None else (cells, used)


def _whole_lines(stream: TextIO, letters: int) -> str:
    return stream.read(letters) + stream.readline()


def _tidied(text: str, dialect: Dialect) -> str:
    """A carriage return on its own ends a line only between whole rows."""

    def without_returns(line: re.Match[str]) -> str:
        parts = line[0].split("\r")
        are_rows = all(part.count(dialect.separator) >= dialect.width - 1 for part in parts if part)
        return ("\n" if are_rows else " ").join(parts)

    if "\r" in text and "\r" in (text := text.replace("\r\n", "\n")):
        text = _WITH_RETURN.sub(without_returns, text)
    return text.replace(f'{dialect.separator} "', f'{dialect.separator}"') if dialect.is_spaced else text


def _whole_rows(text: str, dialect: Dialect, line: int, *, is_last: bool) -> tuple[Block, str]:
    """A block, and the text after it, which starts a row that goes on in the text to come."""
    if is_last and (footer := _ROW_COUNT.search(text, max(0, len(text) - _TAIL))):
        text = text[: footer.start()] + text[footer.end() :]
    is_cut = not text.endswith("\n")
    text = text + "\n" if is_cut else text
    marks = Punctuation(text.encode(), dialect.separator)
    if is_last and marks.are_in_place:
        _check_last_cell(marks, dialect, line)
    if not _keeps_the_rules(marks, dialect, is_last=is_last) or not _is_unambiguous(marks, dialect, line):
        rewritten, rest = _rewritten(text, dialect, line, is_last=is_last)
        marks = Punctuation(rewritten.encode(), dialect.separator)
    else:
        rest = marks.text[marks.end :].decode()
    return Block(marks.text[: marks.end], marks.widths, marks.lines, is_last, is_cut), rest


def _check_last_cell(marks: Punctuation, dialect: Dialect, line: int) -> None:
    """Refuse a file that ends inside a quoted cell, unless the lines after the open mark are rows."""
    after_last_row = map(marks.line, range(marks.lines, len(marks.line_ends)))
    unclosed = list(islice(filter(str.strip, after_last_row), _LINES_COMPARED))
    if len(unclosed) > 1 and not any(each.count(dialect.separator) == dialect.width - 1 for each in unclosed[1:]):
        raise RealgapError(
            f"In {dialect.source}, a quotation mark in line {line + marks.lines + 1:,} is never closed. If the file "
            "was cut short, export it again. If the mark is a stray one, remove it."
        )


def _keeps_the_rules(marks: Punctuation, dialect: Dialect, *, is_last: bool) -> bool:
    """Whether quotation marks only enclose whole cells or are doubled, and no spaces align the cells."""
    if dialect.separator == " " and (b"  " in marks.text or b" \n" in marks.text or b"\n " in b"\n" + marks.text):
        return False
    return marks.are_in_place and not (is_last and marks.end < len(marks.text))


def _is_unambiguous(marks: Punctuation, dialect: Dialect, line: int) -> bool:
    """Whether the cells that run over several lines are cells, and no rows between two stray quotation marks.

    Most files with tabs are written with no quoting, so there they are rows. Elsewhere there is no telling.
    """
    for first, last in _suspect_spans(marks, dialect):
        if _are_rows(map(marks.line, range(first, last + 1)), dialect):
            if dialect.separator == "\t":
                return False
            raise RealgapError(
                f"In {dialect.source}, quotation marks make one row of lines {line + first + 1:,} to "
                f"{line + last + 1:,}, each of which looks like a row of its own. If they are rows, remove those two "
                "marks. If it is one row, save the table as Parquet or JSON Lines."
            )
    return True


def _suspect_spans(marks: Punctuation, dialect: Dialect) -> list[list[int]]:
    """The first and last line of each row whose several lines have enough separators to be rows themselves."""
    if len(marks.widths) == marks.lines:
        return []
    lasts = np.flatnonzero(marks.ends_row)
    firsts = np.concatenate([[0], lasts[:-1] + 1])
    firsts, lasts = firsts[lasts > firsts], lasts[lasts > firsts]
    full_so_far = np.cumsum(marks.separators_by_line == dialect.width - 1)
    full = full_so_far[lasts] - full_so_far[firsts]
    suspect = (3 * full >= lasts - firsts) & (marks.separators_by_line[firsts] >= dialect.width - 1)
    if dialect.separator != "\t" and len(lasts) > _FEW_NOTES and 2 * suspect.sum() < len(lasts):
        suspect &= full > 1  # among many real notes, one line may look like a row by chance
    spans: list[list[int]] = np.column_stack([firsts, lasts])[suspect].tolist()
    return spans


def _are_rows(lines: Iterable[str], dialect: Dialect) -> bool:
    """Whether the first line could be a row, and most of the next few are like it."""
    filled = islice((line for line in lines if line.strip()), _LINES_COMPARED)
    first, *rest = (line.rstrip("\n").split(dialect.separator) for line in filled)
    if len(first) < dialect.width or not rest or _is_prose(first, dialect):
        return False
    return 2 * sum(len(row) == dialect.width and _is_like(row, first, dialect) for row in rest) >= len(rest)


def _is_prose(cells: Sequence[str], dialect: Dialect) -> bool:
    """Whether a space follows each comma, as it does not in the table's rows."""
    is_spaced = all(cell.startswith(" ") for cell in cells[1 : dialect.width])
    return is_spaced and not dialect.is_spaced and dialect.separator != "\t"


def _is_like(row: Sequence[str], model: Sequence[str], dialect: Dialect) -> bool:
    """Whether numbers and words stand in the same columns, free text aside."""
    if _is_prose(row, dialect) or (any(map(is_number, model)) and not any(map(is_number, row))):
        return False
    pairs = zip(row, model, strict=False)
    kinds = [{kind_of(one), kind_of(other)} - {Kind.BLANK} for one, other in pairs if '"' not in other[:1]]
    return sum(Kind.WORD in each and len(each) > 1 for each in kinds) <= len(kinds) // _COLUMNS_PER_MISFIT


def _rewritten(text: str, dialect: Dialect, line: int, *, is_last: bool) -> tuple[str, str]:
    """The text's whole rows by the rules of CSV, and the rest."""
    lines, written, place = [each + "\n" for each in text.split("\n")[:-1]], io.StringIO(), 0
    writer = csv.writer(written, delimiter=dialect.separator, lineterminator="\n")
    while place < len(lines):
        if '"' not in lines[place] and dialect.separator != " ":
            written.write(lines[place])
            place += 1
            continue
        cells, used = _record(lines, place, dialect)
        if not is_last and used > len(lines) - place:
            break
        if cells is None:
            cells, used = _with_stray_marks(lines[place], dialect, line + place), 1
        writer.writerow(cells)
        place += used
    return written.getvalue(), "".join(lines[place:])


def _record(lines: list[str], place: int, dialect: Dialect) -> tuple[list[str] | None, int]:
    """The row that starts at a line, if its quotation marks are doubled or escaped, and how many lines were read."""
    first, farthest = _unpadded(lines[place], dialect.separator), 0
    for escapes in ({}, _BACKSLASHES):
        rest = (lines[each] for each in range(place + 1, len(lines)))
        cells, used = _strictly(first, rest, dialect.separator, **escapes)
        farthest = max(farthest, used)
        if cells is None or any(cell.strip() for cell in cells[dialect.width :]):
            continue
        if used == 1 or not _are_rows(lines[place : place + used], dialect):
            return cells, used
    return None, farthest


def _with_stray_marks(text: str, dialect: Dialect, line: int) -> list[str]:
    """One line as a row, though its quotation marks do not pair up."""
    separator = dialect.separator
    for cells in (_literally(text, separator), _leniently(_unpadded(text, separator), separator)):
        if len(cells) >= dialect.width and not any(cell.strip() for cell in cells[dialect.width :]):
            return cells
    if (too_many := _strictly(text, (), separator)[0]) is not None:
        return too_many  # which is no fault of the quotation marks
    if separator not in text:
        return [text.strip()]
    raise RealgapError(
        f"In {dialect.source}, line {line + 1:,} has a stray quotation mark, and it is not clear where its cells "
        'end. Put quotes around the whole value and double those inside it, as in "70"" tall".'
    )


def _strictly(first: str, rest: Iterable[str], separator: str, **escapes: Any) -> tuple[list[str] | None, int]:
    """A row's cells, or None if a quoted cell does not end as it should, and how many lines that took to see.

    One that is still open after the last line takes a line more than there are.
    """
    reader = csv.reader(chain([first], rest, [""]), delimiter=separator, skipinitialspace=True, strict=True, **escapes)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None, reader.line_num


def _leniently(line: str, separator: str) -> list[str]:
    """A quoted cell may have more text after it, and ends with the line."""
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def _literally(line: str, separator: str) -> list[str]:
    """Every separator counts. Quotation marks are text, but for those around a cell and a lone one at its start."""
    cells = line.split() if separator == " " else line.rstrip("\n").split(separator)
    return [_AROUND.sub(r"\1", cell) for cell in cells]


def _unpadded(line: str, separator: str) -> str:
    return line.strip(" \r\n") + "\n" if separator == " " else line
