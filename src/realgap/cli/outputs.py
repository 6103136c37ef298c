"""The files that a command writes beside what it prints."""

from __future__ import annotations

from realgap.checks import check_choice, whole
from realgap.errors import RealgapError
from realgap.files import check_replaceable, local
from realgap.options.declare import FilePath, Options, option
from realgap.report.outputs import is_report, show
from realgap.report.progress import tell
from realgap.report.table_formats import TABLE_FORMATS
from realgap.results.base import IS_RESULT, Reportable


class JsonOutput(Options):
    json: FilePath | None = option("FILE", default=None)
    """Also write the result as JSON."""


class Outputs(JsonOutput):
    """Checked before the work starts, so that a slip costs no time and no file."""

    html: FilePath | None = option("FILE", default=None)
    """Also write the report, as one self-contained page."""
    context: str | None = option("TEXT", default=None)
    """Your own words on the model's intended use, for the report."""
    figures: FilePath | None = option("DIR", default=None)
    """Also write every figure into this folder."""
    figure_format: str | None = option("png|svg|pdf", default=None)
    """Default: png."""
    tables: FilePath | None = option("DIR", default=None)
    """Also write every table into this folder."""
    table_format: str | None = option(default=None, choices=TABLE_FORMATS)
    """Default: csv."""
    min_group_size: int | None = option("N", default=None, check=whole(1))
    """Withhold smaller groups from the report and exports. Default: 11. With 1, nothing is."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.figure_format is not None:
            from realgap.report.exports import FIGURE_FORMATS  # which loads the plots

            check_choice("--figure-format", self.figure_format, FIGURE_FORMATS)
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
