"""Refusing a text file that is past the limits, before any of it is held in memory."""

from pathlib import Path
from typing import IO

import numpy as np

from realgap.errors import RealgapError
from realgap.limits import MOST, check_size

MOST_PACKING, _TRUSTED_BYTES = 500, 2**29
"""No real table shrinks this much, so one that does is refused once it passes half a gigabyte."""
JSON_FIX = "Write one object per line."
_BLOCK = 2**22
_UTF_16 = {b"\xff\xfe": "<u2", b"\xfe\xff": ">u2"}


def check_text(path: Path, file: IO[bytes], stream: IO[bytes], *, is_json: bool) -> None:
    """Count the bytes of a file's unpacked `stream`, and its rows, whose ends in CSV are those outside quotes."""
    on_disk, longest = path.stat().st_size, "bytes in one JSON value" if is_json else "bytes in one row"
    check_size(path.name, "bytes unpacked", on_disk)
    if stream is file and on_disk <= min(MOST["rows"], MOST[longest]):
        return
    size, rows, row_start, quotes, unit = 0, 0, 0, 0, np.dtype(np.uint8)
    while block := stream.read(_BLOCK):
        unit = unit if size else np.dtype(_UTF_16.get(block[:2], "u1"))
        letters = np.frombuffer(block, unit, len(block) // unit.itemsize)
        ends = np.flatnonzero(letters == ord("\n" if b"\n" in block else "\r"))
        row_start = size + unit.itemsize * int(ends[-1]) if len(ends) else row_start
        marks = ends[:0] if is_json else np.flatnonzero(letters == ord('"'))
        if len(marks) or quotes % 2:
            ends = ends[(marks.searchsorted(ends) + quotes) % 2 == 0]
        size, rows, quotes = size + len(block), rows + len(ends), quotes + len(marks)
        check_size(path.name, "rows", rows - 1)
        check_size(path.name, longest, size - row_start, JSON_FIX if is_json else "Check that it is a table of text.")
        check_size(path.name, "bytes unpacked", size)
        if size > max(_TRUSTED_BYTES, MOST_PACKING * file.tell()):
            raise RealgapError(
                f"{path.name} unpacks to over {MOST_PACKING} times its size. If that is right, unpack it."
            )
