"""Figures and tables as files."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import polars as pl

from realgap.analysis.result import Published
from realgap.checks import check_choice
from realgap.files import local, write_whole
from realgap.report.catalogue import FIGURES
from realgap.report.panels.panel import MAKER
from realgap.report.terminal.page import visible

FIGURE_FORMATS = ("png", "svg", "pdf")
# How our tables open, and our figures' mark. The user's own file of the same name has neither.
_OURS = re.compile(
    rb'\A(\xef\xbb\xbf"|\| |\\begin\{tabular\}\S+\n\\hline\n)(attribute|metric|task|remedy)\b|' + MAKER.encode()
)
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
_TEX |= {mark: "\\" + mark for mark in "&%$#_{}"}


def export_figures(published: Published, folder: Path, format: str) -> list[Path]:
    from realgap.report.panels.canvas import draw, render

    check_choice("--figure-format", format, FIGURE_FORMATS)
    figures = {figure.__name__: [*figure(published)] for figure in FIGURES[published.result.kind]}
    return _write(
        folder, format, ((name, render(draw(panels), format) if panels else b"") for name, panels in figures.items())
    )


def export_tables(published: Published, folder: Path, format: str) -> list[Path]:
    check_choice("--table-format", format, TABLE_FORMATS)
    return _write(
        folder,
        format,
        ((name, TABLE_FORMATS[format](table).encode() if len(table) else b"") for name, table in published.tables()),
    )


def _write(folder: Path, suffix: str, files: Iterable[tuple[str, bytes]]) -> list[Path]:
    """An earlier export of what has no content now is removed: it may show a group that is now withheld."""
    paths = []
    for name, content in files:
        path = local(folder) / f"{name}.{suffix}"
        if content:
            write_whole(path, content)
            paths.append(path)
        elif path.is_file() and _OURS.search(path.read_bytes()):
            path.unlink()
    return paths


def _csv(table: pl.DataFrame) -> str:
    """With the byte-order mark that Excel needs for UTF-8, and an apostrophe before text that it would run."""
    safe = table.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1"))
    return "\ufeff" + safe.write_csv(quote_style="non_numeric")


def _cells(table: pl.DataFrame, escape: Callable[[str], str]) -> Iterable[list[str]]:
    def cell(value: Any) -> str:
        return "" if value is None else f"{value:.4g}" if isinstance(value, float) else escape(visible(str(value)))

    return ([*map(cell, row)] for row in (table.columns, *table.iter_rows()))


def _markdown(table: pl.DataFrame) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|$&~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", text)

    header, *rows = (f"| {' | '.join(row)} |\n" for row in _cells(table, escape))
    return "".join([header, "|" + " --- |" * table.width + "\n", *rows])


def _latex(table: pl.DataFrame) -> str:
    header, *rows = (
        " & ".join(row) + " \\\\\n" for row in _cells(table, lambda text: text.translate(str.maketrans(_TEX)))
    )
    columns = "".join("r" if dtype.is_numeric() else "l" for dtype in table.dtypes)
    return "".join(
        [f"\\begin{{tabular}}{{{columns}}}\n\\hline\n", header, "\\hline\n", *rows, "\\hline\n\\end{tabular}\n"]
    )


TABLE_FORMATS = {"csv": _csv, "md": _markdown, "tex": _latex}
