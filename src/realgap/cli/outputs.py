"""The files that a command writes beside what it prints."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

import typer

from realgap.analysis.disclosure import MIN_GROUP_SIZE as MIN_GROUP_SIZE
from realgap.analysis.result import Reportable
from realgap.checks import check_choice, check_count
from realgap.cli.options import arguments, option, protect
from realgap.errors import RealgapError
from realgap.report.exports import FIGURE_FORMATS, TABLE_FORMATS
from realgap.report.progress import tell
from realgap.report.terminal import show

Html = Annotated[Path | None, option("FILE", "Also write the report, as one self-contained page.", "--html")]
Context = Annotated[str | None, option("TEXT", "Your own words on the model's intended use, for the report.")]
Figures = Annotated[Path | None, option("DIR", "Also write every figure into this folder.")]
FigureFormat = Annotated[str, option("png|svg|pdf", "Default: png.")]
Tables = Annotated[Path | None, option("DIR", "Also write every table into this folder.")]
TableFormat = Annotated[str, option("csv|md|tex", "Default: csv.")]
MinGroupSize = Annotated[int, option("N", "Withhold smaller groups from the report and exports. Default: 11.")]


@dataclass(frozen=True)
class Outputs:
    """Checked before the work starts, so that a slip costs no time and no input."""

    inputs: Sequence[Path]
    json: Path | None = None
    html: Path | None = None
    context: str | None = None
    figures: Path | None = None
    figure_format: str = "png"
    tables: Path | None = None
    table_format: str = "csv"
    min_group_size: int = MIN_GROUP_SIZE

    def __post_init__(self) -> None:
        check_choice("--figure-format", self.figure_format, FIGURE_FORMATS)
        check_choice("--table-format", self.table_format, TABLE_FORMATS)
        check_count("--min-group-size", self.min_group_size, 1, 10**9)
        if self.context and not self.html:
            raise RealgapError("--context goes into the report, so it needs --html.")
        if self.json and self.html and self.json.resolve() == self.html.resolve():
            raise RealgapError("--json and --html name the same file.")
        protect(self.inputs, self.json, self.html)

    def deliver(self, result: Reportable) -> None:
        size, written = self.min_group_size, []
        if self.tables:
            protect(self.inputs, *(self.tables / f"{name}.{self.table_format}" for name in result.parts))
        if self.json:
            result.to_json(self.json)
        if self.html:
            result.to_html(self.html, context=self.context, min_group_size=size)
            written.append(f"The report is in {self.html}")
        if self.figures:
            result.export_figures(self.figures, self.figure_format, min_group_size=size)
            written.append(f"The figures are in {self.figures}")
        if self.tables:
            result.export_tables(self.tables, self.table_format, min_group_size=size)
            written.append(f"The tables are in {self.tables}")
        show(result)
        if written:
            tell(*written)


def run(function: Callable[..., Reportable], given: Mapping[str, Any], inputs: Sequence[Path | None]) -> None:
    """Call a function with a command's options, deliver its result, and exit with 3 if that fails a gate."""
    own = {field.name for field in fields(Outputs)} & given.keys()
    files = Outputs([path for path in inputs if path], **{name: given[name] for name in own})
    taken = given.keys() - (own - signature(function).parameters.keys())
    files.deliver(result := function(**arguments({name: given[name] for name in taken})))
    if (gate := getattr(result, "gate", None)) and not gate.passed:
        raise typer.Exit(3)
