"""Figures and tables as files in a folder, which may hold the user's own files too."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from realgap.analysis.disclosure.published import Published
from realgap.checks import check_choice
from realgap.files import Recogniser, check_replaceable, local, write_whole
from realgap.report.table_formats import TABLE_FORMATS

FIGURE_FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class _File:
    name: str
    content: bytes
    """Empty if there is nothing to show."""
    is_ours: Recogniser


def export_figures(published: Published, folder: Path, format: str) -> list[Path]:
    from realgap.report.catalogue import FIGURES
    from realgap.report.plots.canvas import draw, render

    check_choice("--figure-format", format, FIGURE_FORMATS)
    files = []
    for figure in FIGURES[published.result.kind]:
        panels = [*figure(published)]
        files.append(_File(f"{figure.__name__}.{format}", render(draw(panels), format) if panels else b"", _is_figure))
    return _write(folder, files)


def export_tables(published: Published, folder: Path, format: str) -> list[Path]:
    check_choice("--table-format", format, TABLE_FORMATS)
    chosen, files = TABLE_FORMATS[format], []
    for name, table in published.tables(chosen.digits):
        content = chosen.write(table).encode() if len(table) else b""
        files.append(_File(f"{name}.{format}", content, partial(chosen.recognises, table.columns)))
    return _write(folder, files)


def _is_figure(path: Path) -> bool:
    from realgap.report.plots.panel import MAKER

    return MAKER.encode() in path.read_bytes()


def _write(folder: Path, files: Iterable[_File]) -> list[Path]:
    """Write all or none. An earlier export of what is now empty is removed: it may show what is now withheld."""
    places = {local(folder) / file.name: file for file in files}
    written = [path for path, file in places.items() if file.content]
    for path in written:
        check_replaceable(path, places[path].is_ours)
    for path, file in places.items():
        if file.content:
            write_whole(path, file.content)
        elif path.is_file() and file.is_ours(path):
            path.unlink()
    return written
