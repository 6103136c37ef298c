"""The separators, line ends and quotation marks of a block of CSV, found about as fast as memory can be read."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
_QUOTE, _NEWLINE = ord('"'), ord("\n")
_BYTES_AT_ONCE = 2**17
"""Few enough that the masks of them stay in the processor's cache."""


class _Lines(NamedTuple):
    """What was found in a stretch of text. Each array has an entry for each of its lines."""

    ends: NDArray[np.intp]
    ends_row: Mask
    separators: NDArray[np.intp]
    """How many stand outside quotes."""
    all_separators: NDArray[np.intp]
    """Counted only where a row has several lines."""
    are_in_place: bool


class Punctuation:
    """Where a text's lines and rows end, and how many cells each row has.

    Each quotation mark is paired with the next, as Polars does it. The text ends with a line end.
    """

    def __init__(self, text: bytes, separator: str) -> None:
        self.text, parts = text, list(_stretches(text, ord(separator)))
        self.are_in_place = all(part.are_in_place for part in parts)
        """Whether quotation marks only enclose whole cells or are doubled."""
        self.line_ends = np.concatenate([part.ends for part in parts])
        self.ends_row = np.concatenate([part.ends_row for part in parts])
        self.separators_by_line = np.concatenate([part.all_separators for part in parts])
        separators = np.concatenate([part.separators for part in parts])
        if not self.ends_row.all():
            separators = np.diff(separators.cumsum()[self.ends_row], prepend=0)
        self.widths = separators + 1
        self.lines = len(self.ends_row) - int(self.ends_row[::-1].argmax()) if len(self.widths) else 0
        self.end = int(self.line_ends[self.lines - 1]) + 1 if self.lines else 0
        """Where the last whole row ends."""

    def line(self, number: int) -> str:
        return self.text[self.line_ends[number - 1] + 1 if number else 0 : self.line_ends[number] + 1].decode()


def _stretches(text: bytes, separator: int) -> Iterator[_Lines]:
    start, is_open = 0, False
    while True:
        stop = text.find(b"\n", start + _BYTES_AT_ONCE) + 1 or len(text)
        letters = np.frombuffer(text, np.uint8, stop - start, start)
        is_separator, is_line_end = letters == separator, letters == _NEWLINE
        ends = np.flatnonzero(is_line_end)
        if is_open or text.find(b'"', start, stop) >= 0:
            is_quote = letters == _QUOTE
            inside = _after_an_odd_number(is_quote) ^ is_open
            ends_row, outside = ~inside[ends], _count(is_separator > inside, ends)
            every = outside if ends_row.all() and not is_open else _count(is_separator, ends)
            in_place = _enclose_cells(is_quote, inside, is_quote | is_line_end | is_separator)
            yield _Lines(start + ends, ends_row, outside, every, in_place)
            is_open = bool(inside[-1])
        else:
            counts = _count(is_separator, ends)
            yield _Lines(start + ends, np.ones(len(ends), np.bool_), counts, counts, are_in_place=True)
        if (start := stop) == len(text):
            return


def _after_an_odd_number(marked: Mask) -> Mask:
    """A running parity, which is true from an opening mark up to its closing one. Taken 64 letters at a time."""
    bits = np.packbits(marked, bitorder="little")
    words = np.concatenate([bits, np.zeros(-len(bits) % 8, np.uint8)]).view("<u8")
    for shift in (1, 2, 4, 8, 16, 32):
        words ^= words << np.uint64(shift)
    words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> np.uint64(63))
    return np.unpackbits(words.view(np.uint8), count=len(marked), bitorder="little").view(np.bool_)


def _enclose_cells(is_quote: Mask, inside: Mask, is_mark: Mask) -> bool:
    """Whether no other text stands just before a mark that opens or just after one that closes."""
    is_bare_text = ~(is_mark | inside)
    return not ((is_quote[1:] & is_bare_text[:-1]).any() or (is_quote[:-1] & is_bare_text[1:]).any())


def _count(marked: Mask, ends: NDArray[np.intp]) -> NDArray[np.intp]:
    """The marks in each stretch up to one of the `ends`, summed in the smallest type that will do, for speed."""
    if not len(ends):
        return ends
    starts = np.concatenate([[0], ends[:-1] + 1])
    unit = np.min_scalar_type(int((ends - starts).max()))
    return np.add.reduceat(marked.view(np.uint8), starts, dtype=unit).astype(np.intp)
