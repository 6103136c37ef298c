"""What calamine does not tell of a sheet, and only its XML does: its size, hidden rows and uncalculated formulas.

A sheet's bytes are searched, since parsing them would take longer than calamine takes to read it.
"""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile, is_zipfile

from realgap.errors import RealgapError
from realgap.limits import check_size

_WORKBOOK = "xl/workbook.xml"
_BYTES_AT_ONCE, _LONGEST_TAG = 2**22, 200
_HIDDEN_ROW = rb"""<(?:\w+:)?row\b(?=[^>]* hidden=["'](?:1|true))[^>]* r=["'](\d+)"""
_FORMULA = rb'<c r="([A-Z]+)(\d+)"[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>'
_PAST_Z = rb'c r="[A-Z]{2}'
_FILLED_CELL = rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^<>]*(?<!/)><[^/]'
_ODS_MERGED_OR_HIDDEN = rb'number-rows-spanned="(?!1")|<table:table-row [^>]*visibility="(?:collapse|filter)"'


class Unseen(NamedTuple):
    """What a sheet holds that the person who opens it would not see. Rows and columns count from 0."""

    hidden_rows: frozenset[int] = frozenset()
    uncalculated: frozenset[tuple[int, int]] = frozenset()


def check_workbook(path: Path) -> None:
    """A sheet is loaded as a full grid, so one stray cell far away would fill the memory."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_size(path.name, "bytes of workbook unpacked", size, "Save the sheet as CSV.")
        for name in (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)):
            if _holds(archive, name, _PAST_Z):  # 26 columns are within the limit at any length
                fix = "Delete any stray cell far from the table, or save the table as CSV."
                check_size(f"In {path.name}, {Path(name).stem}", "cells in a sheet", _grid_size(archive, name), fix)


def find_unseen(path: Path, sheet: str) -> Unseen:
    if not is_zipfile(path):
        return Unseen()
    with ZipFile(path) as archive:
        if _WORKBOOK not in archive.namelist():
            if "content.xml" in archive.namelist() and _holds(archive, "content.xml", _ODS_MERGED_OR_HIDDEN):
                raise RealgapError(f"{path.name} has merged cells or hidden rows. Save it as an .xlsx workbook.")
            return Unseen()
        hidden, formulas = set[int](), []
        for block in _blocks(archive, _member(archive, sheet)):
            if b" hidden=" in block:
                hidden.update(int(row) - 1 for row in re.findall(_HIDDEN_ROW, block))
            if b"<f" in block:
                formulas += re.findall(_FORMULA, block)
        # A library that writes a formula leaves its result empty or 0, and asks Excel to calculate on opening.
        is_pending = b"fullCalcOnLoad" in archive.read(_WORKBOOK) and all(each[2] in (b"", b"0") for each in formulas)
    uncalculated = [(int(row) - 1, _column_number(letters) - 1) for letters, row, _ in formulas] if is_pending else []
    return Unseen(frozenset(hidden), frozenset(uncalculated))


def _member(archive: ZipFile, sheet: str) -> str:
    """The file in the archive that holds a sheet."""
    sheets, links = (fromstring(archive.read(name)) for name in (_WORKBOOK, "xl/_rels/workbook.xml.rels"))
    entry = next(each for each in sheets.iterfind(".//{*}sheet") if each.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    return str(PurePosixPath("/xl", next(each.attrib["Target"] for each in links if each.get("Id") == link)))[1:]


def _grid_size(archive: ZipFile, name: str) -> int:
    """The number of cells up to the last row and the last column that hold something."""
    rows = columns = 0
    for cells in filter(None, (re.findall(_FILLED_CELL, block) for block in _blocks(archive, name))):
        letters, numbers = map(set, zip(*cells, strict=True))
        rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
    return rows * columns


def _holds(archive: ZipFile, name: str, pattern: bytes) -> bool:
    return any(re.search(pattern, block) for block in _blocks(archive, name))


def _blocks(archive: ZipFile, name: str) -> Iterator[bytes]:
    """The pieces of a file in a workbook. They overlap, so that each tag is whole in one of them."""
    with archive.open(name) as sheet:
        block = b""
        while more := sheet.read(_BYTES_AT_ONCE):
            yield (block := block[-_LONGEST_TAG:] + more)


def _column_number(letters: bytes) -> int:
    """1 for A, 27 for AA."""
    return sum(26**place * (letter - ord("@")) for place, letter in enumerate(reversed(letters)))
