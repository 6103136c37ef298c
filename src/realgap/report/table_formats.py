"""A table as CSV, Markdown or LaTeX, in which users' text stays text."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from realgap.report import latex
from realgap.report.render import markdown
from realgap.report.text import visible

_PRINTED_DIGITS = 4
_CSV_CELL = r'(?>(?:"[^"]*")+|true|false|[-+.\deE]*)'
_TABULAR = r"\\begin\{tabular\}\{[lr]+\}\n\\hline\n(.*)\n\\hline\n(?:.* \\\\\n)+\\hline\n\\end\{tabular\}\n"


@dataclass(frozen=True)
class TableFormat:
    write: Callable[[pl.DataFrame], str]
    digits: int
    """The most that are significant in a figure that was coarsened."""
    shape: str
    """A pattern that fits the whole of what `write` gives. Its group is the header."""

    def recognises(self, columns: Sequence[str], path: Path) -> bool:
        """Whether a file was written this way from such a table. Later columns come and go with the input."""
        found = re.fullmatch(self.shape, path.read_bytes().decode(errors="replace"))
        names = re.findall(r"\w+", found[1].replace("\\", "")) if found else []
        fewer, more = sorted((names, list(columns)), key=len)
        return fewer[:4] == more[:4] and [name for name in more if name in fewer] == fewer


def _csv(table: pl.DataFrame) -> str:
    """With the byte-order mark that Excel needs for UTF-8, and an apostrophe before text that it would run."""
    safe = table.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1"))
    return "\ufeff" + safe.write_csv(quote_style="non_numeric")


def _cells(table: pl.DataFrame, escape: Callable[[str], str]) -> Iterable[list[str]]:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.{_PRINTED_DIGITS}g}"
        return "" if value is None else escape(visible(str(value)))

    return ([*map(cell, row)] for row in (table.columns, *table.iter_rows()))


def _markdown(table: pl.DataFrame) -> str:
    header, *rows = _cells(table, markdown.escape)
    return markdown.pipe_table(header, rows) + "\n"


def _latex(table: pl.DataFrame) -> str:
    header, *rows = (" & ".join(row) + " \\\\\n" for row in _cells(table, latex.escape))
    columns = "".join("r" if dtype.is_numeric() else "l" for dtype in table.dtypes)
    return f"\\begin{{tabular}}{{{columns}}}\n\\hline\n{header}\\hline\n{''.join(rows)}\\hline\n\\end{{tabular}}\n"


TABLE_FORMATS = {
    "csv": TableFormat(_csv, 9, rf'\ufeff("\w+"(?:,"\w+")+)\n(?:{_CSV_CELL}(?:,{_CSV_CELL})++\n)++'),
    "md": TableFormat(_markdown, _PRINTED_DIGITS, r"(\|(?: \w+ \|)+)\n\|(?: --- \|)+\n(?:\| .* \|\n)+"),
    "tex": TableFormat(_latex, _PRINTED_DIGITS, _TABULAR),
}
