"""The files that a command writes beside what it prints."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

import typer

from realgap.analysis.result import IS_RESULT, Reportable, is_report
from realgap.checks import check_choice, check_count
from realgap.cli.options import arguments, option
from realgap.errors import RealgapError
from realgap.files import check_replaceable, local
from realgap.report.exports import FIGURE_FORMATS
from realgap.report.progress import tell
from realgap.report.table_formats import TABLE_FORMATS
from realgap.report.terminal import show

Html = Annotated[Path | None, option("FILE", "Also write the report, as one self-contained page.", "--html")]
Context = Annotated[str | None, option("TEXT", "Your own words on the model's intended use, for the report.")]
Figures = Annotated[Path | None, option("DIR", "Also write every figure into this folder.")]
FigureFormat = Annotated[str | None, option("png|svg|pdf", "Default: png.")]
Tables = Annotated[Path | None, option("DIR", "Also write every table into this folder.")]
TableFormat = Annotated[str | None, option("csv|md|tex", "Default: csv.")]
MinGroupSize = Annotated[
    int | None, option("N", "Withhold smaller groups from the report and exports. Default: 11. With 1, nothing is.")
]


@dataclass(frozen=True)
class Outputs:
    """Checked before the work starts, so that a slip costs no time and no file."""

    json: Path | None = None
    html: Path | None = None
    context: str | None = None
    figures: Path | None = None
    figure_format: str | None = None
    tables: Path | None = None
    table_format: str | None = None
    min_group_size: int | None = None

    def __post_init__(self) -> None:
        check_choice("--figure-format", self.figure_format, FIGURE_FORMATS)
        check_choice("--table-format", self.table_format, TABLE_FORMATS)
        check_count("--min-group-size", self.min_group_size, 1, 10**9)
        if self.context and not self.html:
            raise RealgapError("--context goes into the report, so it needs --html.")
        if self.figure_format and not self.figures:
            raise RealgapError("--figure-format needs --figures, the folder to write them into.")
        if self.table_format and not self.tables:
            raise RealgapError("--table-format needs --tables, the folder to write them into.")
        if self.json and self.html and local(self.json).resolve() == local(self.html).resolve():
            raise RealgapError("--json and --html name the same file.")
        if self.json:
            check_replaceable(self.json, IS_RESULT)
        if self.html:
            check_replaceable(self.html, is_report)

    def deliver(self, result: Reportable) -> None:
        size, written = self.min_group_size, []
        if self.tables:
            result.export_tables(self.tables, self.table_format or "csv", min_group_size=size)
            written.append(f"The tables are in {self.tables}")
        if self.figures:
            result.export_figures(self.figures, self.figure_format or "png", min_group_size=size)
            written.append(f"The figures are in {self.figures}")
        if self.html:
            result.to_html(self.html, context=self.context, min_group_size=size)
            written.append(f"The report is in {self.html}")
        if self.json:
            result.to_json(self.json)
        show(result)
        if written:
            tell(*written)


def run(function: Callable[..., Reportable], given: Mapping[str, Any]) -> None:
    """Call a function with a command's options, deliver its result, and exit with 3 if that fails a gate."""
    own = {field.name for field in fields(Outputs)} & given.keys()
    files = Outputs(**{name: given[name] for name in own})
    taken = given.keys() - (own - signature(function).parameters.keys())
    if files.min_group_size and "min_group_size" not in taken and not (files.html or files.figures or files.tables):
        raise RealgapError(
            "--min-group-size applies to --html, --figures and --tables. The terminal and --json show every group."
        )
    files.deliver(result := function(**arguments({name: given[name] for name in taken})))
    if (gate := getattr(result, "gate", None)) and not gate.passed:
        raise typer.Exit(3)
