"""How a text file lays its table out: the separator, and where the header is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from realgap.data.tables import header_row
from realgap.data.tables.cells import Kind, is_number, kind_of
from realgap.data.tables.header_row import HEADER_ROWS, ROWS_BELOW, Row, as_header, is_filled
from realgap.data.tables.names import Header, by_position
from realgap.data.tables.quoting import Dialect, first_record
from realgap.errors import RealgapError

_SEPARATORS = "\t;|, "
"""In the order of how seldom each is part of a value."""
_LETTERS_AHEAD = 2**16
_ID_NAME = re.compile(r"id\W*$|name|^\W*(no|nr|row|mrn|index)\W*$", re.IGNORECASE)


class TextLayout(NamedTuple):
    header: Header
    dialect: Dialect
    first_line: int
    """How many lines come before the first row of data."""
    row_letters: int
    """About how long a row is."""


def find_layout(stream: Iterator[str], names: Sequence[str], source: str) -> TextLayout:
    """The header is the first row that holds all the named columns, under whichever separator."""
    opening = _Opening(stream)
    for line in opening.top():
        if "\0" in opening.lines[line].rstrip("\0"):
            raise RealgapError(f"{source} is not text, or is UTF-16 with no byte-order mark: --encoding utf-16-le.")
        for separator in opening.separators(line):
            header = as_header(opening.row(line, separator)[0], source)
            if all(map(header.holds, names)) and _is_header(header, names, opening.below(line, separator)):
                return _with_header(opening, line, separator, header)
    if header_row.are_positions(names) and (layout := _without_header(opening, names, source)):
        return layout
    separators = [next(opening.separators(line)) for line in opening.top()]
    rows = [opening.row(line, separator)[0] for line, separator in enumerate(separators)]
    line, header = header_row.nearest_header(rows, names, source)
    return _with_header(opening, line, separators[line], header)


def _is_header(header: Header, names: Sequence[str], below: Sequence[Row]) -> bool:
    """Whether a row that holds the names is neither data nor a title that lists them above the real header."""
    following = as_header(below[0] if below else (), header.source)
    is_other_header = following.names != header.names and not any(map(is_number, following.names))
    lists_them = is_other_header and all(map(following.holds, names))
    return not lists_them and not header_row.is_data(header, names, below)


class _Opening:
    """The first lines of a file, read as far as they are needed."""

    def __init__(self, stream: Iterator[str]) -> None:
        self._stream, self.lines = stream, list[str]()

    def top(self) -> Iterator[int]:
        """The lines at which a header may start."""
        return (line for line in range(HEADER_ROWS) if self._has(line))

    def separators(self, line: int) -> Iterator[str]:
        """Those that the line has, the likeliest first. A title does not follow the table's."""
        text = re.sub(r'"[^"]*"', "", self.lines[line].strip())
        found = sorted(filter(text.count, _SEPARATORS), key=lambda each: (each == " ", -text.count(each)))
        yield from (each for each in found if each != " " or self._is_spaced_table(line))
        if "," not in found:
            yield ","

    def _is_spaced_table(self, line: int) -> bool:
        """Any title has spaces, so they separate only if the rows below have as many."""
        width, below = len(self.row(line, " ")[0]), self.below(line, " ")
        return 2 * sum(len(row) in (width, width + 1) for row in below) >= len(below)

    def row(self, line: int, separator: str) -> tuple[Row, int]:
        """The row that starts at a line, and the line after it."""
        cells, used = first_record(self._from(line), separator)
        return cells, line + used

    def rows(self, line: int, separator: str) -> Iterator[tuple[int, Row]]:
        """The rows that hold something from a line on, each with its line."""
        while self._has(line):
            row, following = self.row(line, separator)
            if is_filled(row):
                yield line, row
            line = following

    def below(self, line: int, separator: str) -> list[Row]:
        return [row for _, row in islice(self.rows(self.row(line, separator)[1], separator), ROWS_BELOW)]

    def _from(self, line: int) -> Iterator[str]:
        letters = 0
        while letters < _LETTERS_AHEAD and self._has(line):
            yield self.lines[line]
            letters, line = letters + len(self.lines[line]), line + 1

    def _has(self, line: int) -> bool:
        self.lines += islice(self._stream, max(0, line + 1 - len(self.lines)))
        return line < len(self.lines)


def _with_header(opening: _Opening, line: int, separator: str, header: Header) -> TextLayout:
    below = opening.below(line, separator)
    header_row.check_title([opening.row(title, separator)[0] for title in range(line)], below, header.source)
    if _start_with_names(below, header, separator, is_quoted=opening.lines[line].startswith('"')):
        header = as_header(["", *header.names], header.source)
    return _layout(opening, header, separator, opening.row(line, separator)[1])


def _start_with_names(rows: Sequence[Row], header: Header, separator: str, *, is_quoted: bool) -> bool:
    """Whether each row starts with its own name, for which R's write.table leaves no cell in the header."""
    if not rows or any(len(row) != len(header.names) + 1 for row in rows) or not any(row[-1].strip() for row in rows):
        return False
    if len({row[0] for row in rows}) < len(rows):
        return False
    could_be_decimal_commas = separator == "," and all(kind_of(cell) != Kind.FRACTION for row in rows for cell in row)
    counted = [row[0].strip() for row in rows] == [str(number + 1) for number in range(len(rows))]
    if _ID_NAME.search(header.names[0]) or could_be_decimal_commas:
        return is_quoted and counted
    return is_quoted or all(kind_of(row[0]) == Kind.WHOLE for row in rows)


def _without_header(opening: _Opening, names: Sequence[str], source: str) -> TextLayout | None:
    """Under the separator that gives the most rows the same number of cells, starting with the first row of data."""
    found = []
    for separator in _SEPARATORS:
        rows = list(islice(opening.rows(0, separator), HEADER_ROWS))
        for width, alike in Counter(len(row) for _, row in rows).most_common(1):
            header = Header(by_position(width), source)
            first = next(line for line, row in rows if len(row) == width or any(map(is_number, row[1:])))
            if width > 1:
                found.append(((all(map(header.holds, names)), alike), _layout(opening, header, separator, first)))
    return max(found, key=lambda each: each[0])[1] if found else None


def _layout(opening: _Opening, header: Header, separator: str, first_line: int) -> TextLayout:
    line = opening.lines[max(0, first_line - 1)]
    is_spaced = separator != " " and 2 * line.count(f"{separator} ") > line.count(separator)
    row_letters = sum(map(len, opening.lines)) // min(len(opening.lines), first_line + ROWS_BELOW) + 1
    return TextLayout(header, Dialect(separator, len(header.names), header.source, is_spaced), first_line, row_letters)
