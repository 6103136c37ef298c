"""Refusing a file that is past the limits, before any of it is held in memory."""

import re
import zipfile
from pathlib import Path
from typing import IO

import numpy as np

from realgap.errors import RealgapError
from realgap.limits import MOST, check_size

MOST_PACKING, _TRUSTED_BYTES = 500, 2**29
"""No real table shrinks this much, so one that does is refused once it passes half a gigabyte."""
_BLOCK = 2**22
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^<>]*(?<!/)><[^/]')


def check_text(path: Path, file: IO[bytes], stream: IO[bytes]) -> None:
    """Count the bytes of a file's unpacked `stream`, and its line ends outside quotation marks."""
    on_disk = path.stat().st_size
    check_size(path.name, "bytes unpacked", on_disk)
    if stream is file and on_disk <= min(MOST["rows"], MOST["bytes in one row"]):
        return
    size = rows = row_start = quotes = 0
    while block := stream.read(_BLOCK):
        letters = np.frombuffer(block, np.uint8)
        ends, marks = (np.flatnonzero(letters == ord(each)) for each in ("\n" if b"\n" in block else "\r", '"'))
        if len(marks) or quotes % 2:
            ends = ends[(marks.searchsorted(ends) + quotes) % 2 == 0]
        row_start = size + int(ends[-1]) if len(ends) else row_start
        size, rows, quotes = size + len(block), rows + len(ends), quotes + len(marks)
        check_size(path.name, "rows", rows - 1)
        check_size(path.name, "bytes in one row", size - row_start, "Check for a stray quotation mark.")
        check_size(path.name, "bytes unpacked", size)
        if size > max(_TRUSTED_BYTES, MOST_PACKING * file.tell()):
            raise RealgapError(
                f"{path.name} unpacks to over {MOST_PACKING} times its size. If that is right, unpack it."
            )


def check_workbook(path: Path) -> None:
    """A sheet is loaded as a full grid, so one stray cell far away would fill the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_size(path.name, "bytes of workbook unpacked", size, "Save the sheet as CSV.")
        for name in (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)):
            with archive.open(name) as sheet:
                block = sheet.read(_BLOCK)
                if (stated := _DIMENSION.search(block)) and _cells([stated.groups()]) <= MOST["cells in a sheet"]:
                    continue
                corners: list[
                    tuple[bytes, ...]
                ] = []  # formatting alone widens what a sheet states, so look at the cells with values
                while block:
                    corners += [_corner(_FILLED.findall(block))]
                    block = block[-200:] + more if (more := sheet.read(_BLOCK)) else b""
            fix = "Delete any stray cell far from the table, or save it as CSV."
            check_size(path.name, "cells in a sheet", _cells(corners), fix)


def _corner(cells: list[tuple[bytes, ...]]) -> tuple[bytes, bytes]:
    """The last column and the last row."""
    column, row = (max(each, key=lambda text: (len(text), text)) for each in zip((b"A", b"0"), *cells, strict=True))
    return column, row


def _cells(corners: list[tuple[bytes, ...]]) -> int:
    column, row = _corner(corners)
    return int(row) * sum(26**place * (letter - 64) for place, letter in enumerate(reversed(column)))
