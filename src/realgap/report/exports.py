"""Figures and tables as files in a folder, which may hold the user's own files too."""

from functools import partial
from pathlib import Path

from realgap.analysis.disclosure.published import Published
from realgap.checks import check_choice
from realgap.files import Recogniser, check_replaceable, local, write_whole
from realgap.options.declare import FilePath
from realgap.report.table_formats import TABLE_FORMATS

FIGURE_FORMATS = ("png", "svg", "pdf")
_File = tuple[bytes, Recogniser]
"""Its content, which is empty if there is nothing to show, and what knows an earlier copy of it."""


def export_figures(published: Published, folder: FilePath, format: str) -> list[Path]:
    from realgap.report.catalogue import FIGURES
    from realgap.report.plots.canvas import draw, is_figure, render

    check_choice("--figure-format", format, FIGURE_FORMATS)
    files: dict[Path, _File] = {}
    for figure in FIGURES[published.result.kind]:
        content = render(draw(panels), format) if (panels := [*figure(published)]) else b""
        files[local(folder) / f"{figure.__name__}.{format}"] = content, is_figure
    return _write(files)


def export_tables(published: Published, folder: FilePath, format: str) -> list[Path]:
    check_choice("--table-format", format, TABLE_FORMATS)
    chosen = TABLE_FORMATS[format]
    files: dict[Path, _File] = {}
    for name, table in published.tables(chosen.digits):
        content = chosen.write(table).encode() if len(table) else b""
        files[local(folder) / f"{name}.{format}"] = content, partial(chosen.recognises, table.columns)
    return _write(files)


def _write(files: dict[Path, _File]) -> list[Path]:
    """Write all or none. An earlier export of what is now empty is removed: it may show what is now withheld."""
    written = {path: is_ours for path, (content, is_ours) in files.items() if content}
    for path, is_ours in written.items():
        check_replaceable(path, is_ours)
    for path, (content, is_ours) in files.items():
        if content:
            write_whole(path, content)
        elif path.is_file() and is_ours(path):
            path.unlink()
    return list(written)
