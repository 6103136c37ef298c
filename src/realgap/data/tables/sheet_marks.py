"""What calamine does not tell of a sheet, and only its XML does: hidden rows, and formulas with no result."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from realgap.data.tables.sizes import column_number, xml_blocks
from realgap.errors import RealgapError

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\b(?=[^>]* hidden=["'](?:1|true))[^>]* r=["'](\d+)""")
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>')
_ODS_MARKS = re.compile(rb'number-rows-spanned="(?!1")|<table:table-row [^>]*visibility="(?:collapse|filter)"')


@dataclass(frozen=True)
class Marks:
    """Rows and columns count from 0."""

    hidden_rows: frozenset[int] = frozenset()
    uncalculated: frozenset[tuple[int, int]] = frozenset()


def sheet_marks(path: Path, sheet: str) -> Marks:
    if not zipfile.is_zipfile(path):
        return Marks()
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            _check_open_document(archive, path)
            return Marks()
        hidden, formulas = set[int](), []
        for block in xml_blocks(archive, _member(archive, sheet)):
            if b" hidden=" in block:
                hidden.update(int(row) - 1 for row in _HIDDEN_ROW.findall(block))
            if b"<f" in block:
                formulas += _FORMULA.findall(block)
        # A library that writes a formula leaves its result empty or 0, and asks Excel to calculate on opening.
        is_pending = b"fullCalcOnLoad" in archive.read("xl/workbook.xml")
    pending = [(int(row) - 1, column_number(letters) - 1) for letters, row, result in formulas if result in (b"", b"0")]
    return Marks(frozenset(hidden), frozenset(pending if is_pending and len(pending) == len(formulas) else ()))


def _check_open_document(archive: zipfile.ZipFile, path: Path) -> None:
    if "content.xml" in archive.namelist() and any(map(_ODS_MARKS.search, xml_blocks(archive, "content.xml"))):
        raise RealgapError(f"{path.name} has merged cells or hidden rows. Save it as an .xlsx workbook.")


def _member(archive: zipfile.ZipFile, sheet: str) -> str:
    """The file in the archive that holds a sheet."""
    entry = next(each for each in _elements(archive, "xl/workbook.xml", "sheet") if each["name"] == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    return str(PurePosixPath("/xl", next(each["Target"] for each in links if each["Id"] == link))).lstrip("/")


def _elements(archive: zipfile.ZipFile, member: str, tag: str) -> Iterator[dict[str, str]]:
    return (each.attrib for each in ElementTree.fromstring(archive.read(member)).iterfind(f".//{{*}}{tag}"))
